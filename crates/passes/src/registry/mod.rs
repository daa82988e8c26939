//! From the names in pipeline text to passes.

mod options;
mod text;

use std::collections::BTreeMap;
use std::fmt;

use sinter_opt::{FunctionPass, ModulePass, Pipeline, SccPass};

pub use self::options::PassOptions;
pub use self::text::PipelineError;
use self::text::{Element, NESTING_LIMIT};

/// What a pass works on. A pass may stand in a group of its own level or of an earlier one.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Level {
    Module,
    Scc,
    Function,
}

impl Level {
    const ALL: [Self; 3] = [Self::Module, Self::Scc, Self::Function];

    fn keyword(self) -> &'static str {
        ["module", "cgscc", "function"][self as usize]
    }
}

type Constructor = Box<dyn Fn(&mut PassOptions<'_>) -> Result<Pipeline, PipelineError> + Send + Sync>;

/// The passes that pipeline text can name. [`Registry::default`] has sinter's own, and `Display` lists them.
///
/// ```
/// let mut registry = sinter_passes::Registry::default();
/// registry.add_alias("tidy", "sroa,instcombine,simplifycfg");
/// let mut module = sinter_parser::parse("define i32 @f() { %sum = add i32 1, 2  ret i32 %sum }")?;
/// registry.parse("tidy,loop-unroll<threshold=800>")?.run(&mut module)?;
/// assert!(module.to_string().contains("ret i32 3"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Registry {
    passes: BTreeMap<String, (Level, Constructor)>,
    aliases: BTreeMap<String, String>,
}

impl std::fmt::Debug for Registry {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Registry").field("passes", &self.passes.keys()).finish_non_exhaustive()
    }
}

impl Registry {
    /// A registry without any passes.
    pub fn empty() -> Self {
        Self { passes: BTreeMap::new(), aliases: BTreeMap::new() }
    }

    /// Adds a module pass, in place of any other of this name.
    pub fn add_module_pass<P: ModulePass + 'static>(
        &mut self,
        name: &str,
        make: impl Fn(&mut PassOptions<'_>) -> Result<P, PipelineError> + Send + Sync + 'static,
    ) {
        self.add(name, Level::Module, Box::new(move |options| Ok(Pipeline::new().module_pass(make(options)?))));
    }

    /// Adds an SCC pass, in place of any other of this name.
    pub fn add_scc_pass<P: SccPass + 'static>(
        &mut self,
        name: &str,
        make: impl Fn(&mut PassOptions<'_>) -> Result<P, PipelineError> + Send + Sync + 'static,
    ) {
        self.add(name, Level::Scc, Box::new(move |options| Ok(Pipeline::new().scc_pass(make(options)?))));
    }

    /// Adds a function pass, in place of any other of this name.
    pub fn add_function_pass<P: FunctionPass + 'static>(
        &mut self,
        name: &str,
        make: impl Fn(&mut PassOptions<'_>) -> Result<P, PipelineError> + Send + Sync + 'static,
    ) {
        self.add(name, Level::Function, Box::new(move |options| Ok(Pipeline::new().function_pass(make(options)?))));
    }

    fn add(&mut self, name: &str, level: Level, make: Constructor) {
        self.aliases.remove(name);
        self.passes.insert(name.into(), (level, make));
    }

    /// Makes `name`, which may have options as `default<O2>` does, stand for other pipeline text.
    pub fn add_alias(&mut self, name: &str, pipeline: &str) {
        self.aliases.insert(name.into(), pipeline.into());
    }

    /// The name of each pass, with the options that it asks for when it is given none.
    pub fn passes(&self) -> impl Iterator<Item = (&str, Vec<String>)> {
        self.passes.iter().map(|(name, (_, make))| {
            let mut options = PassOptions::new(name, "");
            // A pass that needs an option fails here, but only after asking for it.
            _ = make(&mut options);
            (name.as_str(), options.into_known())
        })
    }

    /// Builds the pipeline that `text` describes.
    pub fn parse(&self, text: &str) -> Result<Pipeline, PipelineError> {
        self.build_list(&text::parse(text)?, Level::Module, 0)
    }

    fn build_list(&self, elements: &[Element<'_>], within: Level, depth: usize) -> Result<Pipeline, PipelineError> {
        if depth > NESTING_LIMIT {
            return Err(PipelineError::TooDeep);
        }
        elements.iter().try_fold(Pipeline::new(), |built, element| Ok(built.then(self.build(element, within, depth)?)))
    }

    fn build(&self, element: &Element<'_>, within: Level, depth: usize) -> Result<Pipeline, PipelineError> {
        let &Element { name, options, ref inner } = element;
        let check_level = |level: Level| match level >= within {
            true => Ok(()),
            false => {
                Err(PipelineError::WrongLevel { pass: name.into(), level: level.keyword(), within: within.keyword() })
            }
        };
        if let Some(level) = Level::ALL.into_iter().find(|level| level.keyword() == name) {
            check_level(level)?;
            PassOptions::new(name, options).finish()?;
            let passes = self.build_list(inner.as_deref().unwrap_or_default(), level, depth + 1)?;
            return Ok(if level == Level::Scc { Pipeline::new().bottom_up(passes) } else { passes });
        }

        let spelled = if options.is_empty() { name.into() } else { format!("{name}<{options}>") };
        let passes = if let Some(text) = self.aliases.get(&spelled) {
            self.build_list(&text::parse(text)?, within, depth + 1)?
        } else if let Some((level, make)) = self.passes.get(name) {
            check_level(*level)?;
            let mut options = PassOptions::new(name, options);
            let pass = make(&mut options)?;
            options.finish()?;
            pass
        } else {
            return Err(self.unknown(name, spelled));
        };
        if inner.is_some() { Err(PipelineError::NotAGroup { pass: spelled }) } else { Ok(passes) }
    }

    fn unknown(&self, name: &str, spelled: String) -> PipelineError {
        let names = || self.passes.keys().chain(self.aliases.keys()).map(String::as_str);
        let nearest = sinter_ir::nearest(&spelled, names())
            .or_else(|| sinter_ir::nearest(name, names().chain(Level::ALL.map(Level::keyword))));
        PipelineError::UnknownPass { name: spelled, nearest: nearest.map(str::to_owned) }
    }
}

impl fmt::Display for Registry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (level, heading) in Level::ALL.into_iter().zip(["Module", "CGSCC", "Function"]) {
            writeln!(f, "{heading} passes:")?;
            let mut passes = self.passes.iter().filter(|(_, (own, _))| *own == level);
            passes.try_for_each(|(name, _)| writeln!(f, "  {name}"))?;
        }
        writeln!(f, "Aliases:")?;
        self.aliases.iter().try_for_each(|(name, text)| writeln!(f, "  {name} = {text}"))
    }
}
