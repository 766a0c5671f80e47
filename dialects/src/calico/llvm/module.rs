//! The top level of an LLVM module.

use hashbrown::HashMap;
use irloom::io::Input;
use irloom::prelude::*;

use super::attributes::FunctionAttributes;
use super::function::Locals;
use super::scanner::{Read, Scanner};
use super::types::NamedType;
use crate::calico::ir::{ExternGlobal, Global, Label, Layout, Linkage, Module, Ptr};

/// Reads LLVM IR text into a `calico.module`, which is not yet verified.
///
/// Metadata and hints to the optimiser are dropped. Anything else that calico lacks is refused by name and line.
///
/// ```
/// use irloom::{Context, Type, io::Input};
/// use irloom_dialects::calico::{from_llvm, interpret, to_llvm};
///
/// let text = "define i32 @answer() {\n  %x = mul i32 6, 7\n  ret i32 %x\n}";
/// let ir = from_llvm(&Context::new(irloom_dialects::registry()), Input::from_bytes("answer.ll", text))?;
/// ir.verify()?;
/// assert!(to_llvm(&ir)?.contains("mul i32 6, 7"));
/// // SAFETY: the function only multiplies.
/// let answer = unsafe { interpret(&ir, "answer", &[]) }?;
/// assert_eq!(answer, Some(irloom::Attribute::int(&ir, 42, Type::I32)));
/// # Ok::<(), irloom::Diagnostics>(())
/// ```
pub fn from_llvm(context: &Context, input: Input) -> Result<Ir, Diagnostic> {
    let is_bitcode = input.bytes().starts_with(b"BC\xC0\xDE") || input.bytes().starts_with(b"\xDE\xC0\x17\x0B");
    ensure!(!is_bitcode, "`{}` is LLVM bitcode; `llvm-dis` converts it to text", input.name());
    let text = input.into_text(context)?;
    let at = Scanner::new(context, text.source, &text.text);
    let mut ir = Ir::new(context);
    let module = Module::build(Builder::detached(&mut ir).set_location(at.location()));
    ir.set_root(*module);
    let body = module.body.block(&ir);
    let mut importer = Importer {
        context,
        at,
        b: Builder::at_end(&mut ir, body),
        module,
        pointer: Ptr.intern(context),
        depth: 0,
        named_types: HashMap::new(),
        aliases: Vec::new(),
        layouts: HashMap::new(),
        field_offsets: HashMap::new(),
        attribute_groups: HashMap::new(),
        labels: HashMap::new(),
        blocks: memchr::memmem::find(text.text.as_bytes(), b"blockaddress").map(|_| HashMap::new()),
        locals: Locals::default(),
    };
    irloom::limits::with_stack(|| importer.file()).map_err(|fault| *fault)?;
    drop(importer);
    Ok(ir)
}

/// A type of more parts keeps its name wherever it is used, since written out it could grow exponentially.
const LARGE_TYPE: usize = 4096;

fn part_count(ir: &Ir, ty: Type, known: &mut HashMap<Type, usize>) -> usize {
    let members = match (ty.get::<crate::calico::ir::Struct>(ir), ty.get::<crate::calico::ir::Array>(ir)) {
        (Some(record), _) => &record.fields[..],
        (_, Some(array)) => std::slice::from_ref(&array.element),
        _ => return 1,
    };
    known.get(&ty).copied().unwrap_or_else(|| {
        let count = 1 + members.iter().map(|&member| part_count(ir, member, known)).sum::<usize>();
        *known.entry(ty).or_insert(count)
    })
}

pub(super) struct Importer<'t> {
    pub(super) context: &'t Context,
    pub(super) at: Scanner<'t>,
    pub(super) b: Builder<'t>,
    pub(super) module: Module,
    pub(super) pointer: Type,
    pub(super) depth: usize,
    pub(super) named_types: HashMap<&'t str, NamedType<'t>>,
    /// The named types that were used, each after those that it contains.
    pub(super) aliases: Vec<(&'t str, Type)>,
    pub(super) layouts: HashMap<Type, Layout>,
    pub(super) field_offsets: HashMap<Type, Vec<u64>>,
    /// What each group says, or where it stands if it is still unread.
    pub(super) attribute_groups: HashMap<&'t str, Result<FunctionAttributes, Scanner<'t>>>,
    /// The number given to each `blockaddress`, and its first mention.
    pub(super) labels: HashMap<(Name, &'t str), (u32, Scanner<'t>)>,
    /// Every function's blocks, kept only if the file takes a block's address.
    pub(super) blocks: Option<HashMap<(Name, String), Block>>,
    pub(super) locals: Locals<'t>,
}

impl Importer<'_> {
    fn file(&mut self) -> Read<()> {
        self.find_definitions();
        while !self.at.at_end() {
            let start = self.at;
            self.b.set_location(start.location());
            match (self.at.peek(), self.at.word()) {
                (b'@', _) => self.global()?,
                (_, keyword @ ("define" | "declare")) => self.function(keyword == "define")?,
                (_, "target") => self.target()?,
                (b'%', _) if definition_after(&mut self.at, b'%').is_some_and(|_| self.at.eat_word("type")) => {
                    self.skip_type(start)?
                }
                (b'!' | b'$' | b'^', _)
                | (_, "source_filename" | "attributes" | "uselistorder" | "uselistorder_bb") => {
                    self.at = start;
                    self.at.skip_line();
                }
                (_, "module") => return Err(start.refuse_as("inline assembly")),
                _ => return Err(start.expected("a function, a global or a type")),
            }
        }
        self.place_labels()?;
        self.name_types();
        Ok(())
    }

    /// Types and attribute groups may be used above their definitions.
    fn find_definitions(&mut self) {
        for mut line in self.at.lines_with("attributes").chain(self.at.lines_with("type")) {
            if line.eat_word("attributes") {
                let number = definition_after(&mut line, b'#').filter(|_| line.eat(b'{'));
                self.attribute_groups.extend(number.map(|number| (number, Err(line))));
            } else if let Some(name) = definition_after(&mut line, b'%').filter(|_| line.eat_word("type")) {
                self.named_types.insert(name, NamedType::Unread(line));
            }
        }
    }

    /// A type that nothing uses is not read, so it may hold what calico lacks.
    fn skip_type(&mut self, start: Scanner<'_>) -> Read<()> {
        let mut depth = 0;
        loop {
            let line = self.at.rest_of_line().split(';').next().unwrap_or_default();
            depth += line.matches('{').count() as isize - line.matches('}').count() as isize;
            self.at.skip_line();
            match (depth > 0, self.at.at_end()) {
                (false, _) => return Ok(()),
                (true, true) => return Err(start.error("this type is never closed")),
                (true, false) => {}
            }
        }
    }

    /// Gives the structs that the ops mention their names. Most occur only in `getelementptr`, and are gone.
    fn name_types(&mut self) {
        let (ir, mut seen) = (&*self.b, hashbrown::HashSet::new());
        let mut pending: Vec<Type> = self
            .module
            .walk(ir)
            .filter_map(|op| op.cast::<crate::calico::ir::Alloca>(ir))
            .map(|alloca| alloca.ty.get(ir))
            .collect();
        pending.extend(
            self.module.body.ops(ir).filter_map(|op| op.cast::<Global>(ir)).map(|global| global.value.get(ir).ty(ir)),
        );
        let mut counts = HashMap::new();
        pending
            .extend(self.aliases.iter().map(|&(_, ty)| ty).filter(|&ty| part_count(ir, ty, &mut counts) > LARGE_TYPE));
        while let Some(ty) = pending.pop() {
            if seen.insert(ty) {
                pending.extend(ty.get::<crate::calico::ir::Struct>(ir).into_iter().flat_map(|record| &record.fields));
                pending.extend(ty.get::<crate::calico::ir::Array>(ir).map(|array| array.element));
            }
        }
        for &(name, ty) in self.aliases.iter().filter(|(_, ty)| seen.remove(ty)) {
            self.b.add_type_alias(name.strip_prefix("struct.").unwrap_or(name), ty);
        }
    }

    fn target(&mut self) -> Read<()> {
        let (start, key) = (self.at, self.at.word());
        self.at.expect(b'=')?;
        let value = self.at.raw_string()?;
        match key {
            "triple" if value.is_empty() => {}
            "triple" if value.starts_with("x86_64-") && value.contains("linux") => {
                self.module.triple.set(&mut self.b, value)
            }
            "triple" => return Err(start.refuse_as(&format!("the target `{value}`; it has only x86-64 Linux"))),
            "datalayout"
                if !value.split('-').any(|part| part == "E" || part.starts_with("p:") && !part.starts_with("p:64")) => {
            }
            _ => return Err(start.refuse_as("a layout other than x86-64's")),
        }
        Ok(())
    }

    fn global(&mut self) -> Read<()> {
        let (start, name) = (self.at, self.global_name()?);
        match name.bytes(self.context) {
            // These only ask that symbols be kept.
            b"llvm.used" | b"llvm.compiler.used" => {
                self.at.skip_line();
                return Ok(());
            }
            reserved if reserved.starts_with(b"llvm.") => return Err(start.refuse()),
            _ => self.at.expect(b'=')?,
        }
        let prefix = self.prefix()?;
        let constant = self.at.eat_word("constant");
        if !constant {
            self.at.expect_word("global")?;
        }
        let ty = self.ty()?;
        let value = (!prefix.is_declared).then(|| self.constant(ty)).transpose()?;
        let align = self.trailer(ty)?;
        match value.filter(|_| !prefix.is_available_elsewhere) {
            Some(value) => {
                let global = Global::builder(&mut self.b, name, value)
                    .linkage(prefix.linkage)
                    .maybe_visibility(prefix.visibility);
                global.constant(constant).maybe_align(align).build();
            }
            None => {
                _ = ExternGlobal::builder(&mut self.b, name, ty)
                    .weak(prefix.linkage == Linkage::Weak)
                    .maybe_visibility(prefix.visibility)
                    .build()
            }
        }
        Ok(())
    }

    /// What follows an instruction or a global after commas. Returns its alignment, unless that is the type's own.
    #[inline]
    pub(super) fn trailer(&mut self, ty: Type) -> Read<Option<u32>> {
        let mut align = None;
        while self.at.eat(b',') {
            let start = self.at;
            match self.at.word() {
                "align" => align = Some(self.at.number()?),
                "comdat" => self.at.skip_parentheses()?,
                "" if start.peek() == b'!' => self.at.skip_line(),
                "" => return Err(start.expected("an alignment or metadata")),
                _ => return Err(start.refuse()),
            }
        }
        Ok(align.filter(|&align| u64::from(align) != self.layout(ty).align))
    }

    fn place_labels(&mut self) -> Read<()> {
        let mut labels: Vec<_> = self.labels.iter().collect();
        labels.sort_by_key(|(_, (number, _))| *number);
        for (&(function, name), &(number, mention)) in labels {
            let block = self.blocks.as_ref().and_then(|blocks| blocks.get(&(function, name.to_owned())));
            let point = block
                .ok_or_else(|| mention.error(format!("that function has no block `%{name}`")))?
                .after_phis(&self.b);
            Label::build(self.b.set_point(point).set_location(mention.location()), number);
        }
        Ok(())
    }
}

/// Takes `name =`, and returns the name.
fn definition_after<'t>(at: &mut Scanner<'t>, sigil: u8) -> Option<&'t str> {
    (at.peek() == sigil).then(|| at.name(sigil).ok())?.filter(|_| at.eat(b'='))
}
