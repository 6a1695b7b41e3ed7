//! Reads class files (The Java Virtual Machine Specification, chapter 4).

/// A class file's parts, as far as the judge needs them. Places are offsets in the file.
pub struct ClassFile<'a> {
    /// The constants, without their tags.
    pub pool: Vec<&'a [u8]>,
    pub pool_end: usize,
    /// The index of its own constant.
    pub this: u16,
    /// The place of their count.
    pub methods_start: usize,
    pub methods: Vec<Member<'a>>,
    attributes: Attributes<'a>,
}

pub struct Member<'a> {
    pub start: usize,
    pub flags: u16,
    pub name: u16,
    pub signature: u16,
    pub attributes: Attributes<'a>,
}

/// Each name's index among the constants, and its value.
type Attributes<'a> = Vec<(u16, &'a [u8])>;

impl<'a> ClassFile<'a> {
    pub fn read(bytes: &'a [u8]) -> Option<Self> {
        let mut reader = Reader { bytes, at: 8 };
        let mut pool: Vec<&[u8]> = vec![&[]];
        let pool_size = usize::from(reader.number()?);
        while pool.len() < pool_size {
            let tag = reader.take(1)?[0];
            let length = match tag {
                1 => usize::from(reader.number()?),
                7 | 8 | 16 | 19 | 20 => 2,
                15 => 3,
                5 | 6 => 8,
                _ => 4,
            };
            pool.push(reader.take(length)?);
            if matches!(tag, 5 | 6) {
                pool.push(&[]);
            }
        }
        let pool_end = reader.at;
        let (_flags, this, _parent) = (reader.number()?, reader.number()?, reader.number()?);
        let interfaces = usize::from(reader.number()?);
        reader.take(2 * interfaces)?;
        let _fields = reader.members()?;
        let (methods_start, methods) = (reader.at, reader.members()?);
        let attributes = reader.attributes()?;
        Some(Self { pool, pool_end, this, methods_start, methods, attributes })
    }

    pub fn constant(&self, index: u16) -> &'a [u8] {
        self.pool.get(usize::from(index)).copied().unwrap_or_default()
    }

    /// With dots.
    pub fn name(&self) -> Option<String> {
        Some(self.text_at(self.constant(self.this))?.replace('/', "."))
    }

    pub fn source_file(&self) -> Option<String> {
        self.text_at(self.attributes.iter().find(|it| self.constant(it.0) == b"SourceFile")?.1)
    }

    fn text_at(&self, index: &[u8]) -> Option<String> {
        let text = self.constant(u16::from_be_bytes(index.try_into().ok()?));
        Some(String::from_utf8_lossy(text).into_owned())
    }
}

struct Reader<'a> {
    bytes: &'a [u8],
    at: usize,
}

impl<'a> Reader<'a> {
    fn take(&mut self, count: usize) -> Option<&'a [u8]> {
        let taken = self.bytes.get(self.at..)?.get(..count)?;
        self.at += count;
        Some(taken)
    }

    fn number(&mut self) -> Option<u16> {
        Some(u16::from_be_bytes(self.take(2)?.try_into().ok()?))
    }

    fn members(&mut self) -> Option<Vec<Member<'a>>> {
        let count = self.number()?;
        let member = |_| {
            let start = self.at;
            let (flags, name, signature) = (self.number()?, self.number()?, self.number()?);
            Some(Member { start, flags, name, signature, attributes: self.attributes()? })
        };
        (0..count).map(member).collect()
    }

    fn attributes(&mut self) -> Option<Attributes<'a>> {
        let count = self.number()?;
        let attribute = |_| {
            let name = self.number()?;
            let length = usize::from(self.number()?) << 16 | usize::from(self.number()?);
            Some((name, self.take(length)?))
        };
        (0..count).map(attribute).collect()
    }
}
