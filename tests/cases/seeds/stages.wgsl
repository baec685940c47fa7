// Inputs, outputs, textures and diagnostic filters.
diagnostic ( warning , derivative_uniformity ) ;
struct Varyings {
  @ builtin ( position ) @ invariant position : vec4f ,
  @ location ( 0 ) @ interpolate ( linear , centroid ) uv : vec2f ,
  @ location ( 1 ) @ interpolate ( flat ) layer : u32 ,
}
@ group ( 0 ) @ binding ( 0 ) var < uniform > view : mat4x3f ;
@ group ( 0 ) @ binding ( 1 ) var colors : texture_2d_array < f32 > ;
@ group ( 0 ) @ binding ( 2 ) var depths : texture_depth_cube ;
@ group ( 0 ) @ binding ( 3 ) var linear : sampler ;
@ group ( 0 ) @ binding ( 4 ) var less : sampler_comparison ;
@ group ( 1 ) @ binding ( 0 ) var marks : texture_storage_2d < r32uint , read_write > ;
@ vertex fn place ( @ location ( 0 ) at : vec4f , @ builtin ( instance_index ) layer : u32 ) -> Varyings {
  return Varyings ( vec4 ( view * at , 1 ) , at . xy , layer ) ;
}
fn look ( image : texture_2d_array < f32 > , in : Varyings ) -> vec4f {
  return textureSample ( image , linear , in . uv , in . layer , vec2 ( - 8 , 7 ) ) ;
}
@ fragment fn shade ( in : Varyings ) -> @ location ( 0 ) vec4f {
  if in . uv . x < fwidth ( in . uv . y ) { discard ; }
  textureStore ( marks , vec2u ( in . uv ) , textureLoad ( marks , textureDimensions ( depths , 0 ) ) ) ;
  @ diagnostic ( off , derivative_uniformity ) if in . layer == 0 {
    return textureGatherCompare ( depths , less , in . position . xyz , 0.5 ) ;
  }
  return look ( colors , in ) + textureGather ( 3 , colors , linear , in . uv , 0 ) ;
}
