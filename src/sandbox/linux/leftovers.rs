//! The writable mounts that cannot be emptied between runs. A supervisor whose run has changed one
//! is not used again.

use std::fs::File;
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::time::SystemTime;

use crate::base::units::ByteSize;
use crate::sandbox::scratch::Usage;

pub struct SideMount {
    folder: File,
    as_mounted: Option<(i64, u64, u32)>,
    own_entries: u64,
}

impl SideMount {
    pub fn watch(path: &Path) -> io::Result<Self> {
        let folder = File::open(path)?;
        // The kernel's clock is coarse, so a change right now would not show in the present time.
        folder.set_modified(SystemTime::UNIX_EPOCH)?;
        Ok(Self { as_mounted: stamp(&folder), own_entries: usage(&folder).entries, folder })
    }

    pub fn usage(&self) -> Usage {
        let usage = usage(&self.folder);
        Usage { entries: usage.entries.saturating_sub(self.own_entries), ..usage }
    }

    pub fn is_untouched(&self) -> bool {
        stamp(&self.folder) == self.as_mounted
    }
}

fn stamp(folder: &File) -> Option<(i64, u64, u32)> {
    folder.metadata().ok().map(|it| (it.mtime(), it.size(), it.mode()))
}

/// What a whole file system holds, apart from its root.
pub fn usage(folder: &File) -> Usage {
    rustix::fs::fstatvfs(folder).map_or_else(
        |_| Usage::default(),
        |it| Usage {
            size: ByteSize::bytes((it.f_blocks - it.f_bfree) * it.f_frsize),
            entries: (it.f_files - it.f_ffree).saturating_sub(1),
        },
    )
}
