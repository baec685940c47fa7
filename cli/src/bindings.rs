//! The flags that place resources in a text language.

use wgsl_writer::{BindingMap, Options};

#[derive(clap::Args)]
pub(crate) struct BindingArgs {
    /// Place resources: a binding (0:1=2:5), a set (1=0), a name (albedo=0:3), or a kind
    /// (@sampler=+16)
    ///
    /// FROM is SET:BINDING, SET:FIRST-LAST, SET, a name, or nothing for all. `[N]`, `[FIRST-LAST]` or `[]`
    /// may follow for the elements of an array, and then one of @uniform, @storage, @readonly,
    /// @texture, @image, @sampler, @comparison and @push. TO is SET:BINDING, SET, +N or -N. The first
    /// rule that matches a resource counts, and one that matches nothing is no error.
    #[arg(long, value_name = "FROM=TO,...")]
    bind: Vec<BindingMap>,

    /// Put a sampler that has a texture's binding at that binding plus N [default: 500]
    #[arg(long, value_name = "N")]
    sampler_offset: Option<u32>,

    /// Put any other second resource at a binding at that binding plus N [default: 550]
    #[arg(long, value_name = "N")]
    second_offset: Option<u32>,

    /// Put element E of an array at binding B at N + STRIDE * B + E; element 0 stays [default: 600]
    #[arg(long, value_name = "N")]
    element_offset: Option<u32>,

    /// The same for the samplers of those elements [default: 100]
    #[arg(long, value_name = "N")]
    element_sampler_offset: Option<u32>,

    /// The most elements of an array that have fixed places [default: 32]
    #[arg(long, value_name = "STRIDE")]
    element_stride: Option<u32>,
}

type Setter = fn(Options, u32) -> Options;

impl BindingArgs {
    fn numbers(&self) -> impl Iterator<Item = (u32, Setter)> {
        let all: [(_, Setter); _] = [
            (self.sampler_offset, Options::with_sampler_offset),
            (self.second_offset, Options::with_second_offset),
            (self.element_offset, Options::with_element_offset),
            (
                self.element_sampler_offset,
                Options::with_element_sampler_offset,
            ),
            (self.element_stride, Options::with_element_stride),
        ];
        all.into_iter()
            .filter_map(|(given, set)| Some((given?, set)))
    }

    pub(crate) fn are_given(&self) -> bool {
        !self.bind.is_empty() || self.numbers().next().is_some()
    }

    pub(crate) fn apply(&self, options: Options) -> Options {
        let map = (self.bind.iter().cloned()).fold(BindingMap::new(), BindingMap::followed_by);
        let options = options.with_bindings(map);
        self.numbers()
            .fold(options, |options, (number, set)| set(options, number))
    }
}
