//! Runs the containment tests on Debian's Linux 6.1, in a virtual machine with no network.
//!
//! `JUDGE_GUEST_TOOLS` names a folder in which the packages of that kernel, qemu, BusyBox and tcc
//! are unpacked, as `.ci/old-kernel` does. The processor is emulated, so the guest compiles with tcc.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::common::{JUDGE, Outcome, Workspace};

const LIBRARIES: &str = "usr/lib/x86_64-linux-gnu";
#[rustfmt::skip]
const C_LIBRARY: &[&str] = &[
    "ld-linux-x86-64.so.2", "libc.so.6", "libm.so.6", "libmvec.so.1", "libgcc_s.so.1", "libdl.so.2",
    "libpthread.so.0", "libc.so", "libm.so", "libc_nonshared.a", "libpthread.a", "crt1.o", "crti.o",
    "crtn.o",
];
/// The first file system cannot be left by `pivot_root`, so a mount of it becomes the root.
const INIT: &str = "#!/bin/busybox sh
/bin/busybox --install -s /bin
mkdir -p /new /proc /tmp && mount --bind / /new && cd /new && mount --move . / && exec chroot . /bin/sh /run-tests
";
/// The one test that is left out looks for words of gcc's.
const RUN_TESTS: &str = r#"mount -t proc proc /proc && mount -t devtmpfs dev /dev && mount -t tmpfs tmp /tmp
mkdir /dev/shm && ln -s /proc/self/fd/0 /dev/stdin && ip link set lo up
echo "kernel $(uname -r)"
for setting in 1000:full 0:basic; do
    echo ${setting%:*} >/proc/sys/user/max_user_namespaces
    su nobody -c 'PATH=/nowhere JUDGE_CACHE_DIR=/tmp/cache "$0" doctor' "$(cat /judge-path)" | head -n 1
    su nobody -c "JUDGE_TEST_LEVEL=${setting#*:} /tests --test-threads 1 --skip the_compiler_reads_no_answer \
        --skip as_an_ordinary_user --skip multiprocessing \
        sandbox::files sandbox::processes sandbox::resources sandbox::ordinary sandbox::leaks::the_judges"
done
poweroff -f
"#;

fn succeeds(command: &mut Command) -> String {
    let outcome = Outcome::of(command);
    outcome.exits(0);
    outcome.stdout
}

fn copy(from: impl AsRef<Path>, to: PathBuf) {
    fs::create_dir_all(to.parent().unwrap()).unwrap();
    succeeds(Command::new("cp").arg("-rL").arg(from.as_ref()).arg(to));
}

fn lay_out_root(files: &Workspace, tools: &Path) {
    let root = files.path("root");
    for name in C_LIBRARY {
        copy(Path::new("/").join(LIBRARIES).join(name), root.join(LIBRARIES).join(name));
    }
    copy(tools.join(LIBRARIES).join("tcc"), root.join(LIBRARIES).join("tcc"));
    copy(tools.join("usr/bin/tcc"), root.join("usr/bin/gcc"));
    copy(tools.join("bin/busybox"), root.join("usr/bin/busybox"));
    let listed = succeeds(Command::new("dpkg").args(["-L", "libc6-dev", "linux-libc-dev"]));
    for header in
        listed.lines().filter(|path| path.starts_with("/usr/include/") && path.ends_with(".h"))
    {
        files.write(format!("root{header}"), fs::read(header).unwrap());
    }
    for (link, target) in
        [("bin", "usr/bin"), ("lib", "usr/lib"), ("lib64", LIBRARIES), ("usr/bin/cc", "gcc")]
    {
        symlink(target, root.join(link)).unwrap();
    }
    for (binary, path) in [(JUDGE.into(), JUDGE), (std::env::current_exe().unwrap(), "/tests")] {
        files.write(format!("root{path}"), "");
        let stripped = files.path(format!("root{path}"));
        succeeds(Command::new("strip").arg(binary).arg("-o").arg(stripped));
    }
    files
        .script("root/init", INIT)
        .write("root/run-tests", RUN_TESTS)
        .write("root/judge-path", JUDGE);
    files.write("root/etc/passwd", "nobody:x:65534:65534::/tmp:/bin/sh\n");
    succeeds(Command::new("chmod").args(["-R", "a+rx"]).arg(root));
}

#[test]
#[ignore = "needs JUDGE_GUEST_TOOLS, on Debian 12 for x86-64"]
fn containment_holds_on_linux_6_1_with_user_namespaces_on_and_off() {
    let tools = PathBuf::from(std::env::var_os("JUDGE_GUEST_TOOLS").expect("see .ci/old-kernel"));
    let files = Workspace::new();
    lay_out_root(&files, &tools);
    let pack = r#"cd root && find . | "$0" cpio -o -H newc -R 0:0 >../initrd"#;
    succeeds(files.program("sh").args(["-c", pack]).arg(tools.join("bin/busybox")));
    let mut images = fs::read_dir(tools.join("boot")).unwrap().map(|entry| entry.unwrap().path());
    let kernel = images.find(|path| path.to_string_lossy().contains("/vmlinuz-6.1.")).unwrap();

    let mut qemu = files.program("timeout");
    qemu.arg("3600").arg(tools.join("usr/bin/qemu-system-x86_64"));
    qemu.env(
        "LD_LIBRARY_PATH",
        format!("{0}/{LIBRARIES}:{0}/lib/x86_64-linux-gnu", tools.display()),
    );
    qemu.env("QEMU_MODULE_DIR", tools.join(LIBRARIES).join("qemu"));
    for firmware in ["usr/share/qemu", "usr/share/seabios"] {
        qemu.arg("-L").arg(tools.join(firmware));
    }
    // The guest's clock counts instructions, so no load on the host can make a test too slow.
    qemu.args(["-nodefaults", "-nic", "none", "-display", "none", "-no-reboot", "-m", "1536"]);
    qemu.args(["-icount", "shift=0,sleep=off", "-serial", "file:console", "-initrd", "initrd"]);
    qemu.args([
        "-append",
        "console=ttyS0 quiet panic=-1 norandmaps mitigations=off cryptomgr.notests",
    ]);
    succeeds(qemu.arg("-kernel").arg(kernel));

    let console = files.read("console");
    println!("{console}");
    for sign in ["kernel 6.1.", "full, the best", "basic, the best"] {
        assert!(console.contains(sign), "no {sign:?}");
    }
    assert_eq!(console.matches("test result: ok.").count(), 2);
    assert!(!console.contains(" 0 passed"));
}
