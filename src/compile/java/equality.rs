//! Lets a test's driver see each call of an `equals` that may be true of everything.

use super::class_file::{ClassFile, Member};

const PUBLIC: u16 = 0x0001;
const STATIC: u16 = 0x0008;
const PRIVATE_AND_SYNTHETIC: u16 = 0x1002;
const CHECKCAST: u8 = 0xc0;
const INVOKEDYNAMIC: u8 = 0xba;
/// The sizes of the stack, the locals and the code come before a method's instructions.
const CODE_START: usize = 8;

/// The class with a new `equals`, which passes the answer of its own through `judge.Equality`.
/// `None` unless it has one that never casts its argument, as a sound one does (a record's, unseen).
pub fn with_watched_equals(bytes: &[u8]) -> Option<Vec<u8>> {
    let class = ClassFile::read(bytes)?;
    let is_equals = |it: &&Member| {
        it.flags & STATIC == 0
            && class.constant(it.name) == b"equals"
            && class.constant(it.signature) == b"(Ljava/lang/Object;)Z"
    };
    let equals = class.methods.iter().find(is_equals)?;
    let &(code_name, code) = equals.attributes.iter().find(|it| class.constant(it.0) == b"Code")?;
    let length = u32::from_be_bytes(code.get(CODE_START - 4..CODE_START)?.try_into().ok()?);
    let instructions = code.get(CODE_START..)?.get(..length as usize)?;
    if instructions.contains(&CHECKCAST) || instructions.contains(&INVOKEDYNAMIC) {
        return None;
    }

    let numbers = |all: &[u16]| Vec::from_iter(all.iter().flat_map(|it| it.to_be_bytes()));
    let text = |it: &str| [&[1], &numbers(&[it.len() as u16])[..], it.as_bytes()].concat();
    let entry = |tag: u8, parts: &[u16]| [vec![tag], numbers(parts)].concat();
    let first = u16::try_from(class.pool.len() + 9).ok()? - 9;
    let constants = [
        text("equals$own"),
        entry(12, &[first, equals.signature]),
        entry(10, &[class.this, first + 1]),
        text("judge/Equality"),
        entry(7, &[first + 3]),
        text("checked"),
        text("(ZLjava/lang/Object;)Z"),
        entry(12, &[first + 5, first + 6]),
        entry(10, &[first + 4, first + 7]),
    ];
    // return Equality.checked(this.equals$own(other), this);
    let (own, checked) = (numbers(&[first + 2]), numbers(&[first + 8]));
    let body = [&[0x2a, 0x2b, 0xb7], &own[..], &[0x2a, 0xb8], &checked, &[0xac]].concat();
    let size = body.len() as u16;
    let head = [PUBLIC, equals.name, equals.signature, 1, code_name, 0, size + 12, 2, 2, 0, size];
    let parts: [&[u8]; 12] = [
        &bytes[..8],
        &numbers(&[first + 9]),
        &bytes[10..class.pool_end],
        &constants.concat(),
        &bytes[class.pool_end..class.methods_start],
        &numbers(&[u16::try_from(class.methods.len() + 1).ok()?]),
        &bytes[class.methods_start + 2..equals.start],
        &numbers(&head),
        &body,
        &numbers(&[0, 0]),
        &numbers(&[PRIVATE_AND_SYNTHETIC, first]),
        &bytes[equals.start + 4..],
    ];
    Some(parts.concat())
}
