//! The names under which pipeline text knows sinter's own passes.

use sinter_gpu::Fences;

use crate::{NvvmReflect, Registry, fusion, implicit_args, ipo, scalar, spirv};

impl Default for Registry {
    /// A registry of all of sinter's passes.
    fn default() -> Self {
        let mut registry = Self::empty();
        registry.add_module_pass("always-inline", |_| Ok(ipo::AlwaysInline::default()));
        registry.add_module_pass("globaldce", |_| Ok(ipo::GlobalDce::default()));
        registry.add_function_pass("adce", |_| Ok(scalar::Adce::default()));
        registry.add_function_pass("dce", |_| Ok(scalar::Dce::default()));
        registry.add_function_pass("early-cse", |_| Ok(scalar::EarlyCse::default()));
        registry.add_function_pass("instsimplify", |_| Ok(scalar::InstSimplify::default()));
        registry.add_function_pass("jump-threading", |_| Ok(scalar::JumpThreading::default()));
        registry.add_function_pass("mem2reg", |_| Ok(scalar::Mem2Reg::default()));
        registry.add_function_pass("sccp", |_| Ok(scalar::Sccp::default()));
        registry.add_function_pass("simplifycfg", |_| Ok(scalar::SimplifyCfg::default()));
        registry.add_function_pass("sroa", |_| Ok(scalar::Sroa::default()));
        registry.add_function_pass("dse", |_| Ok(scalar::Dse::default()));
        registry.add_function_pass("infer-address-spaces", |_| Ok(scalar::InferAddressSpaces::default()));
        registry.add_function_pass("instcombine", |_| Ok(scalar::InstCombine::default()));
        registry.add_function_pass("load-store-vectorizer", |_| Ok(scalar::LoadStoreVectorizer::default()));
        registry.add_function_pass("loop-unroll", |options| {
            let mut pass = scalar::LoopUnroll::default();
            pass.threshold = options.value("threshold")?.unwrap_or(pass.threshold);
            pass.max_trips = options.value("full-unroll-max")?.unwrap_or(pass.max_trips);
            pass.frees_arrays = options.flag("arrays")?.unwrap_or(pass.frees_arrays);
            Ok(pass)
        });
        registry.add_scc_pass("inline", |options| {
            Ok(options.value("threshold")?.into_iter().fold(ipo::Inline::default(), ipo::Inline::threshold))
        });
        registry.add_module_pass("internalize", |options| {
            let mut pass = ipo::Internalize::default();
            pass.preserved = options.values("preserve-gv")?.into_iter().map(str::to_owned).collect();
            Ok(pass)
        });
        registry.add_module_pass("nvvm-reflect", NvvmReflect::from_options);
        registry.add_alias("default<O0>", "always-inline");
        let [first, each] = [scalar::canonicalize(), scalar::optimize()].map(|passes| passes.function_pass_names());
        let pipeline = format!("always-inline,globaldce,function({first}),cgscc(inline,function({each})),globaldce");
        registry.add_alias("default<O2>", &pipeline);
        add_spirv_passes(&mut registry);
        add_fusion_passes(&mut registry);
        registry.add_module_pass("cmimpparam", implicit_args::CmImplicitParams::from_options);
        registry.add_module_pass("igc-callgraphscc-analysis", implicit_args::PropagateImplicitArgs::from_options);
        registry.add_module_pass("igc-add-implicit-args", implicit_args::AddImplicitArgs::from_options);
        registry
    }
}

fn add_spirv_passes(registry: &mut Registry) {
    registry.add_module_pass("ocl-to-spirv", |options| {
        Ok(spirv::OclToSpirv { builtin_globals: options.flag("builtin-globals")?.unwrap_or(false) })
    });
    registry.add_module_pass("spirv-to-ocl", |options| Ok(spirv::SpirvToOcl { version: options.value("cl")? }));
    registry.add_module_pass("igc-handle-spirv-decoration-metadata", spirv::HandleDecorations::from_options);
}

fn add_fusion_passes(registry: &mut Registry) {
    registry.add_module_pass("sycl-kernel-fusion", |options| {
        let barriers = options.flag("barriers")?.unwrap_or(true);
        let mut fence = |name| options.flag(name).map(|given| barriers && given.unwrap_or(true));
        let mut fences = Fences::NONE;
        (fences.local, fences.global) = (fence("local-fence")?, fence("global-fence")?);
        let mut pass = fusion::KernelFusion::default();
        pass.fences = fences;
        pass.upstream_compat = options.flag("upstream-compat")?.unwrap_or(false);
        Ok(pass)
    });
    registry.add_module_pass("sycl-internalization", |_| Ok(fusion::PromoteBuffers::default()));
    registry.add_module_pass("sycl-cp", |_| Ok(fusion::PropagateConstants::default()));
    registry.add_module_pass("print-sycl-module-info", |_| Ok(fusion::PrintModuleInfo::default()));
    // What comes before internalization removes the flat pointers and stack slots that would make it refuse.
    registry.add_alias(
        "sycl-fusion",
        "sycl-kernel-fusion,always-inline,sroa,loop-unroll,sroa,infer-address-spaces,simplifycfg,sycl-internalization,\
         sycl-cp,sroa,sccp,instcombine,simplifycfg,sroa,instcombine,simplifycfg,adce,early-cse",
    );
}
