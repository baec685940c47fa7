// refused: WGSL cannot express a storage texture of rg32float that is both read and written ("field")
