//! The vector instructions that native code is made of, in both instruction sets.

use iced_x86::Code;

use super::Isa;

/// How an instruction takes its operands.
#[derive(Clone, Copy)]
pub(super) struct Traits(u8);

impl Traits {
    pub(super) const COMMUTES: Self = Self(1);
    /// The result replaces the first argument.
    pub(super) const TIED: Self = Self(2);
    pub(super) const IMMEDIATE: Self = Self(4);
    /// Its last argument must be in a register too.
    pub(super) const NO_MEMORY: Self = Self(8);
    /// With AVX-512, its last argument can be one word of memory for all lanes.
    pub(super) const REPEATS_WORD: Self = Self(16);
    pub(super) const HALF_RESULT: Self = Self(32);
    pub(super) const HALF_SOURCE: Self = Self(64);
    /// It reads only the first four lanes.
    pub(super) const ROW_SOURCE: Self = Self(128);
}

macro_rules! vector_ops {
    ($($(#[$doc:meta])* $name:ident: $avx512:ident, $avx2:ident, [$($trait:ident)*];)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub(super) enum VectorOp {
            $($(#[$doc])* $name,)*
        }

        impl VectorOp {
            /// `INVALID` where the instruction set lacks it.
            pub(super) fn code(self, isa: Isa) -> Code {
                match (self, isa) {
                    $((Self::$name, Isa::Avx512) => Code::$avx512, (Self::$name, Isa::Avx2) => Code::$avx2,)*
                }
            }

            pub(super) fn has(self, wanted: Traits) -> bool {
                let traits = match self {
                    $(Self::$name => 0 $(| Traits::$trait.0)*,)*
                };
                traits & wanted.0 != 0
            }
        }
    };
}

vector_ops! {
    // Words.
    Add: EVEX_Vpaddd_zmm_k1z_zmm_zmmm512b32, VEX_Vpaddd_ymm_ymm_ymmm256, [COMMUTES REPEATS_WORD];
    Sub: EVEX_Vpsubd_zmm_k1z_zmm_zmmm512b32, VEX_Vpsubd_ymm_ymm_ymmm256, [REPEATS_WORD];
    Mul: EVEX_Vpmulld_zmm_k1z_zmm_zmmm512b32, VEX_Vpmulld_ymm_ymm_ymmm256, [COMMUTES REPEATS_WORD];
    And: EVEX_Vpandd_zmm_k1z_zmm_zmmm512b32, VEX_Vpand_ymm_ymm_ymmm256, [COMMUTES REPEATS_WORD];
    Or: EVEX_Vpord_zmm_k1z_zmm_zmmm512b32, VEX_Vpor_ymm_ymm_ymmm256, [COMMUTES REPEATS_WORD];
    Xor: EVEX_Vpxord_zmm_k1z_zmm_zmmm512b32, VEX_Vpxor_ymm_ymm_ymmm256, [COMMUTES REPEATS_WORD];
    /// `!a & b`
    AndNot: EVEX_Vpandnd_zmm_k1z_zmm_zmmm512b32, VEX_Vpandn_ymm_ymm_ymmm256, [REPEATS_WORD];
    /// Any function of three bits, by its table.
    Logic: EVEX_Vpternlogd_zmm_k1z_zmm_zmmm512b32_imm8, INVALID, [TIED IMMEDIATE REPEATS_WORD];
    ShiftLeft: EVEX_Vpsllvd_zmm_k1z_zmm_zmmm512b32, VEX_Vpsllvd_ymm_ymm_ymmm256, [REPEATS_WORD];
    ShiftRight: EVEX_Vpsrlvd_zmm_k1z_zmm_zmmm512b32, VEX_Vpsrlvd_ymm_ymm_ymmm256, [REPEATS_WORD];
    ShiftSigned: EVEX_Vpsravd_zmm_k1z_zmm_zmmm512b32, VEX_Vpsravd_ymm_ymm_ymmm256, [REPEATS_WORD];
    ShiftLeftBy: EVEX_Vpslld_zmm_k1z_zmmm512b32_imm8, VEX_Vpslld_ymm_ymm_imm8, [IMMEDIATE NO_MEMORY REPEATS_WORD];
    ShiftRightBy: EVEX_Vpsrld_zmm_k1z_zmmm512b32_imm8, VEX_Vpsrld_ymm_ymm_imm8, [IMMEDIATE NO_MEMORY REPEATS_WORD];
    ShiftSignedBy: EVEX_Vpsrad_zmm_k1z_zmmm512b32_imm8, VEX_Vpsrad_ymm_ymm_imm8, [IMMEDIATE NO_MEMORY REPEATS_WORD];
    RotateLeftBy: EVEX_Vprold_zmm_k1z_zmmm512b32_imm8, INVALID, [IMMEDIATE REPEATS_WORD];
    MinUnsigned: EVEX_Vpminud_zmm_k1z_zmm_zmmm512b32, VEX_Vpminud_ymm_ymm_ymmm256, [COMMUTES REPEATS_WORD];
    MaxUnsigned: EVEX_Vpmaxud_zmm_k1z_zmm_zmmm512b32, VEX_Vpmaxud_ymm_ymm_ymmm256, [COMMUTES REPEATS_WORD];
    MinSigned: EVEX_Vpminsd_zmm_k1z_zmm_zmmm512b32, VEX_Vpminsd_ymm_ymm_ymmm256, [COMMUTES REPEATS_WORD];
    MaxSigned: EVEX_Vpmaxsd_zmm_k1z_zmm_zmmm512b32, VEX_Vpmaxsd_ymm_ymm_ymmm256, [COMMUTES REPEATS_WORD];
    LeadingZeros: EVEX_Vplzcntd_zmm_k1z_zmmm512b32, INVALID, [REPEATS_WORD];
    // Singles.
    AddFloat: EVEX_Vaddps_zmm_k1z_zmm_zmmm512b32_er, VEX_Vaddps_ymm_ymm_ymmm256, [COMMUTES REPEATS_WORD];
    SubFloat: EVEX_Vsubps_zmm_k1z_zmm_zmmm512b32_er, VEX_Vsubps_ymm_ymm_ymmm256, [REPEATS_WORD];
    MulFloat: EVEX_Vmulps_zmm_k1z_zmm_zmmm512b32_er, VEX_Vmulps_ymm_ymm_ymmm256, [COMMUTES REPEATS_WORD];
    DivFloat: EVEX_Vdivps_zmm_k1z_zmm_zmmm512b32_er, VEX_Vdivps_ymm_ymm_ymmm256, [REPEATS_WORD];
    /// `if a < b { a } else { b }`
    LessOrSecond: EVEX_Vminps_zmm_k1z_zmm_zmmm512b32_sae, VEX_Vminps_ymm_ymm_ymmm256, [REPEATS_WORD];
    GreaterOrSecond: EVEX_Vmaxps_zmm_k1z_zmm_zmmm512b32_sae, VEX_Vmaxps_ymm_ymm_ymmm256, [REPEATS_WORD];
    Range: EVEX_Vrangeps_zmm_k1z_zmm_zmmm512b32_imm8_sae, INVALID, [IMMEDIATE REPEATS_WORD];
    Scale: EVEX_Vscalefps_zmm_k1z_zmm_zmmm512b32_er, INVALID, [REPEATS_WORD];
    Sqrt: EVEX_Vsqrtps_zmm_k1z_zmmm512b32_er, VEX_Vsqrtps_ymm_ymmm256, [REPEATS_WORD];
    Round: EVEX_Vrndscaleps_zmm_k1z_zmmm512b32_imm8_sae, VEX_Vroundps_ymm_ymmm256_imm8, [IMMEDIATE REPEATS_WORD];
    Fma: EVEX_Vfmadd213ps_zmm_k1z_zmm_zmmm512b32_er, VEX_Vfmadd213ps_ymm_ymm_ymmm256, [REPEATS_WORD];
    FmaIntoAddend: EVEX_Vfmadd231ps_zmm_k1z_zmm_zmmm512b32_er, VEX_Vfmadd231ps_ymm_ymm_ymmm256, [REPEATS_WORD];
    ToSigned: EVEX_Vcvttps2dq_zmm_k1z_zmmm512b32_sae, VEX_Vcvttps2dq_ymm_ymmm256, [REPEATS_WORD];
    ToUnsigned: EVEX_Vcvttps2udq_zmm_k1z_zmmm512b32_sae, INVALID, [REPEATS_WORD];
    FromSigned: EVEX_Vcvtdq2ps_zmm_k1z_zmmm512b32_er, VEX_Vcvtdq2ps_ymm_ymmm256, [REPEATS_WORD];
    FromUnsigned: EVEX_Vcvtudq2ps_zmm_k1z_zmmm512b32_er, INVALID, [REPEATS_WORD];
    // Halves lie packed in the lower half of a register.
    ToHalves: EVEX_Vcvtps2ph_ymmm256_k1z_zmm_imm8_sae, VEX_Vcvtps2ph_xmmm128_ymm_imm8, [IMMEDIATE NO_MEMORY HALF_RESULT];
    FromHalves: EVEX_Vcvtph2ps_zmm_k1z_ymmm256_sae, VEX_Vcvtph2ps_ymm_xmmm128, [HALF_SOURCE];
    PackHalves: EVEX_Vpmovdw_ymmm256_k1z_zmm, INVALID, [NO_MEMORY HALF_RESULT];
    SpreadHalves: EVEX_Vpmovzxwd_zmm_k1z_ymmm256, VEX_Vpmovzxwd_ymm_xmmm128, [HALF_SOURCE];
    SpreadBytes: EVEX_Vpmovzxbd_zmm_k1z_xmmm128, VEX_Vpmovzxbd_ymm_xmmm64, [];
    PackBytes: EVEX_Vpmovdb_xmmm128_k1z_zmm, INVALID, [NO_MEMORY];
    // Pairs of words.
    AddPairs: EVEX_Vpaddq_zmm_k1z_zmm_zmmm512b64, VEX_Vpaddq_ymm_ymm_ymmm256, [COMMUTES];
    SubPairs: EVEX_Vpsubq_zmm_k1z_zmm_zmmm512b64, VEX_Vpsubq_ymm_ymm_ymmm256, [];
    MulPairs: EVEX_Vpmullq_zmm_k1z_zmm_zmmm512b64, INVALID, [COMMUTES];
    MulLowWords: EVEX_Vpmuludq_zmm_k1z_zmm_zmmm512b64, VEX_Vpmuludq_ymm_ymm_ymmm256, [COMMUTES];
    ShiftPairsLeft: EVEX_Vpsllvq_zmm_k1z_zmm_zmmm512b64, VEX_Vpsllvq_ymm_ymm_ymmm256, [];
    ShiftPairsRight: EVEX_Vpsrlvq_zmm_k1z_zmm_zmmm512b64, VEX_Vpsrlvq_ymm_ymm_ymmm256, [];
    ShiftPairsSigned: EVEX_Vpsravq_zmm_k1z_zmm_zmmm512b64, INVALID, [];
    ShiftPairsLeftBy: EVEX_Vpsllq_zmm_k1z_zmmm512b64_imm8, VEX_Vpsllq_ymm_ymm_imm8, [IMMEDIATE NO_MEMORY];
    ShiftPairsRightBy: EVEX_Vpsrlq_zmm_k1z_zmmm512b64_imm8, VEX_Vpsrlq_ymm_ymm_imm8, [IMMEDIATE NO_MEMORY];
    AddDouble: EVEX_Vaddpd_zmm_k1z_zmm_zmmm512b64_er, VEX_Vaddpd_ymm_ymm_ymmm256, [COMMUTES];
    SubDouble: EVEX_Vsubpd_zmm_k1z_zmm_zmmm512b64_er, VEX_Vsubpd_ymm_ymm_ymmm256, [];
    MulDouble: EVEX_Vmulpd_zmm_k1z_zmm_zmmm512b64_er, VEX_Vmulpd_ymm_ymm_ymmm256, [COMMUTES];
    DivDouble: EVEX_Vdivpd_zmm_k1z_zmm_zmmm512b64_er, VEX_Vdivpd_ymm_ymm_ymmm256, [];
    SqrtDouble: EVEX_Vsqrtpd_zmm_k1z_zmmm512b64_er, VEX_Vsqrtpd_ymm_ymmm256, [];
    RoundDouble: EVEX_Vrndscalepd_zmm_k1z_zmmm512b64_imm8_sae, VEX_Vroundpd_ymm_ymmm256_imm8, [IMMEDIATE];
    FmaDouble: EVEX_Vfmadd213pd_zmm_k1z_zmm_zmmm512b64_er, VEX_Vfmadd213pd_ymm_ymm_ymmm256, [];
    FmaDoubleIntoAddend: EVEX_Vfmadd231pd_zmm_k1z_zmm_zmmm512b64_er, VEX_Vfmadd231pd_ymm_ymm_ymmm256, [];
    // Truths: a mask register with AVX-512, and else a vector.
    CompareFloats: EVEX_Vcmpps_kr_k1_zmm_zmmm512b32_imm8_sae, VEX_Vcmpps_ymm_ymm_ymmm256_imm8, [IMMEDIATE REPEATS_WORD];
    CompareDoubles: EVEX_Vcmppd_kr_k1_zmm_zmmm512b64_imm8_sae, VEX_Vcmppd_ymm_ymm_ymmm256_imm8, [IMMEDIATE];
    CompareSigned: EVEX_Vpcmpd_kr_k1_zmm_zmmm512b32_imm8, INVALID, [IMMEDIATE REPEATS_WORD];
    CompareUnsigned: EVEX_Vpcmpud_kr_k1_zmm_zmmm512b32_imm8, INVALID, [IMMEDIATE REPEATS_WORD];
    Equal: INVALID, VEX_Vpcmpeqd_ymm_ymm_ymmm256, [COMMUTES];
    Greater: INVALID, VEX_Vpcmpgtd_ymm_ymm_ymmm256, [];
    ShareBits: EVEX_Vptestmd_kr_k1_zmm_zmmm512b32, INVALID, [COMMUTES REPEATS_WORD];
    BothHold: VEX_Kandw_kr_kr_kr, VEX_Vpand_ymm_ymm_ymmm256, [COMMUTES NO_MEMORY];
    EitherHolds: VEX_Korw_kr_kr_kr, VEX_Vpor_ymm_ymm_ymmm256, [COMMUTES NO_MEMORY];
    OneHolds: VEX_Kxorw_kr_kr_kr, VEX_Vpxor_ymm_ymm_ymmm256, [COMMUTES NO_MEMORY];
    Negate: VEX_Knotw_kr_kr, INVALID, [NO_MEMORY];
    JoinMasks: VEX_Kunpckwd_kr_kr_kr, INVALID, [NO_MEMORY];
    MaskFromSigns: EVEX_Vpmovd2m_kr_zmm, INVALID, [NO_MEMORY];
    WordsFromMask: EVEX_Vpmovm2d_zmm_kr, INVALID, [NO_MEMORY];
    PairsFromMask: EVEX_Vpmovm2q_zmm_kr, INVALID, [NO_MEMORY];
    MaskFromBits: VEX_Kmovd_kr_r32, INVALID, [NO_MEMORY];
    Bits: VEX_Kmovd_r32_kr, VEX_Vmovmskps_r32_ymm, [NO_MEMORY];
    /// The second where the mask holds, and else the first.
    Blend: EVEX_Vpblendmd_zmm_k1z_zmm_zmmm512b32, VEX_Vblendvps_ymm_ymm_ymmm256_ymm, [REPEATS_WORD];
    /// The second in the lanes that the immediate has a bit for.
    BlendBy: INVALID, VEX_Vpblendd_ymm_ymm_ymmm256_imm8, [IMMEDIATE];
    // Moves between lanes.
    ExtractRow: INVALID, VEX_Vextracti128_xmmm128_ymm_imm8, [IMMEDIATE NO_MEMORY HALF_RESULT];
    FirstLane: EVEX_Vmovd_rm32_xmm, VEX_Vmovd_rm32_xmm, [NO_MEMORY ROW_SOURCE];
    /// `indexes, table`
    Permute: EVEX_Vpermd_zmm_k1z_zmm_zmmm512b32, VEX_Vpermd_ymm_ymm_ymmm256, [REPEATS_WORD];
    /// `indexes, table, second table`
    PermuteTwo: EVEX_Vpermi2d_zmm_k1z_zmm_zmmm512b32, INVALID, [TIED REPEATS_WORD];
    /// A row is four lanes.
    PermuteInRows: EVEX_Vpshufd_zmm_k1z_zmmm512b32_imm8, VEX_Vpshufd_ymm_ymmm256_imm8, [IMMEDIATE REPEATS_WORD];
    PermutePairs: INVALID, VEX_Vpermq_ymm_ymmm256_imm8, [IMMEDIATE];
    PermuteBytes: EVEX_Vpshufb_zmm_k1z_zmm_zmmm512, VEX_Vpshufb_ymm_ymm_ymmm256, [];
    Shuffle: EVEX_Vshufps_zmm_k1z_zmm_zmmm512b32_imm8, VEX_Vshufps_ymm_ymm_ymmm256_imm8, [IMMEDIATE REPEATS_WORD];
    InterleaveLow: EVEX_Vpunpckldq_zmm_k1z_zmm_zmmm512b32, VEX_Vpunpckldq_ymm_ymm_ymmm256, [REPEATS_WORD];
    InterleaveHigh: EVEX_Vpunpckhdq_zmm_k1z_zmm_zmmm512b32, VEX_Vpunpckhdq_ymm_ymm_ymmm256, [REPEATS_WORD];
    InterleaveLowPairs: EVEX_Vpunpcklqdq_zmm_k1z_zmm_zmmm512b64, VEX_Vpunpcklqdq_ymm_ymm_ymmm256, [];
    InterleaveHighPairs: EVEX_Vpunpckhqdq_zmm_k1z_zmm_zmmm512b64, VEX_Vpunpckhqdq_ymm_ymm_ymmm256, [];
    // Memory.
    Load: EVEX_Vmovups_zmm_k1z_zmmm512, VEX_Vmovups_ymm_ymmm256, [];
    LoadWhere: INVALID, VEX_Vpmaskmovd_ymm_ymm_m256, [];
    LoadWord: EVEX_Vbroadcastss_zmm_k1z_xmmm32, VEX_Vbroadcastss_ymm_m32, [];
    LoadPair: INVALID, VEX_Vbroadcastsd_ymm_m64, [];
    LoadRow: EVEX_Vbroadcastf32x4_zmm_k1z_m128, VEX_Vbroadcastf128_ymm_m128, [];
    InsertRow: EVEX_Vinsertf32x4_zmm_k1z_zmm_xmmm128_imm8, VEX_Vinsertf128_ymm_ymm_xmmm128_imm8, [IMMEDIATE];
    Store: EVEX_Vmovups_zmmm512_k1z_zmm, VEX_Vmovups_ymmm256_ymm, [];
    /// Of the first row: the word that the immediate names, either pair, and all of it.
    StoreWord: INVALID, VEX_Vextractps_rm32_xmm_imm8, [IMMEDIATE ROW_SOURCE];
    StoreLowPair: INVALID, VEX_Vmovlps_m64_xmm, [ROW_SOURCE];
    StoreHighPair: INVALID, VEX_Vmovhps_m64_xmm, [ROW_SOURCE];
    StoreRow: INVALID, VEX_Vmovups_xmmm128_xmm, [ROW_SOURCE];
    StoreWhere: INVALID, VEX_Vpmaskmovd_m256_ymm_ymm, [];
    Gather: EVEX_Vpgatherdd_zmm_k1_vm32z, VEX_Vpgatherdd_ymm_vm32y_ymm, [];
}
