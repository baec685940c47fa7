// Subgroups, immediates and buffer views.
enable subgroups ;
requires buffer_view , unrestricted_pointer_parameters ;
struct Head { scale : vec2f , words : array < u32 > }
var < immediate > start : u32 ;
@ group ( 0 ) @ binding ( 0 ) var < storage , read_write > bytes : buffer ;
var < workgroup > scratch : buffer < 64 > ;
fn first ( p : ptr < storage , Head , read_write > ) -> u32 {
  return p . words [ 0 ] + pack2x16float ( p . scale ) ;
}
@ compute @ workgroup_size ( 16 )
fn main ( @ builtin ( subgroup_invocation_id ) lane : u32 ) {
  let head = bufferArrayView < Head > ( & bytes , start , 40 ) ;
  let pair = bufferView < vec2u > ( & scratch , 8 ) ;
  * pair = subgroupBallot ( lane < bufferLength ( & bytes ) ) . xy ;
  let sum = subgroupExclusiveAdd ( first ( head ) ) ^ quadBroadcast ( lane , 3 ) ;
  head . words [ lane ] = dot4U8Packed ( subgroupShuffleXor ( sum , 1 ) , pair . y ) ;
}
