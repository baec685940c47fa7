//! The small sets of names that stand in directives, attributes and template lists.

names! {
    /// A name that `enable` takes.
    Enable {
        F16 = "f16",
        ClipDistances = "clip_distances",
        DualSourceBlending = "dual_source_blending",
        Subgroups = "subgroups",
        PrimitiveIndex = "primitive_index",
        SubgroupSizeControl = "subgroup_size_control",
        AtomicVec2uMinMax = "atomic_vec2u_min_max",
    }
}

names! {
    /// A name that `requires` takes.
    LanguageFeature {
        ReadonlyAndReadwriteStorageTextures = "readonly_and_readwrite_storage_textures",
        Packed4x8IntegerDotProduct = "packed_4x8_integer_dot_product",
        UnrestrictedPointerParameters = "unrestricted_pointer_parameters",
        PointerCompositeAccess = "pointer_composite_access",
        UniformBufferStandardLayout = "uniform_buffer_standard_layout",
        SubgroupId = "subgroup_id",
        SubgroupUniformity = "subgroup_uniformity",
        TextureAndSamplerLet = "texture_and_sampler_let",
        TextureFormatsTier1 = "texture_formats_tier1",
        LinearIndexing = "linear_indexing",
        ImmediateAddressSpace = "immediate_address_space",
        SwizzleAssignment = "swizzle_assignment",
        FragmentDepth = "fragment_depth",
        BufferView = "buffer_view",
    }
}

names! {
    /// Where memory is. Textures and samplers are in `Handle`, which no program can name.
    AddressSpace {
        Function = "function",
        Private = "private",
        Workgroup = "workgroup",
        Uniform = "uniform",
        Storage = "storage",
        Immediate = "immediate",
        Handle = "handle",
    }
}

names! {
    /// What may be done to memory or a storage texture.
    Access {
        Read = "read",
        Write = "write",
        ReadWrite = "read_write",
    }
}

names! {
    /// The stage of an entry point.
    ShaderStage {
        Vertex = "vertex",
        Fragment = "fragment",
        Compute = "compute",
    }
}

names! {
    /// An input or output that `@builtin` names.
    BuiltinValue {
        VertexIndex = "vertex_index",
        InstanceIndex = "instance_index",
        ClipDistances = "clip_distances",
        Position = "position",
        FrontFacing = "front_facing",
        FragDepth = "frag_depth",
        PrimitiveIndex = "primitive_index",
        SampleIndex = "sample_index",
        SampleMask = "sample_mask",
        LocalInvocationId = "local_invocation_id",
        LocalInvocationIndex = "local_invocation_index",
        GlobalInvocationId = "global_invocation_id",
        GlobalInvocationIndex = "global_invocation_index",
        WorkgroupId = "workgroup_id",
        WorkgroupIndex = "workgroup_index",
        NumWorkgroups = "num_workgroups",
        SubgroupInvocationId = "subgroup_invocation_id",
        SubgroupSize = "subgroup_size",
        SubgroupId = "subgroup_id",
        NumSubgroups = "num_subgroups",
    }
}

names! {
    /// How a depth that a shader writes compares with the fragment's own.
    DepthMode {
        Less = "less",
        Greater = "greater",
    }
}

names! {
    /// The first argument of `@interpolate`.
    Interpolation {
        Perspective = "perspective",
        Linear = "linear",
        Flat = "flat",
    }
}

names! {
    /// The second argument of `@interpolate`.
    Sampling {
        Center = "center",
        Centroid = "centroid",
        Sample = "sample",
        First = "first",
        Either = "either",
    }
}

names! {
    /// What a diagnostic filter makes of a finding.
    FilterSeverity {
        Error = "error",
        Warning = "warning",
        Info = "info",
        Off = "off",
    }
}

names! {
    /// A rule that a diagnostic filter can name.
    DiagnosticRule {
        DerivativeUniformity = "derivative_uniformity",
        SubgroupUniformity = "subgroup_uniformity",
    }
}
