// Abstract numbers, constant evaluation and overrides.
enable f16 ;
alias Row = array < vec2f , count > ;
const count = 1 << 2 ;
const table = array ( 1 , 2.5 , - 0x1p-3 , 1e10 ) ;
const parts = frexp ( vec2 ( 1.5 , 8 ) ) ;
const turn = transpose ( mat2x2 ( 0 , 1 , - 1 , 0 ) ) * 2 ;
const bits = bitcast < vec2h > ( extractBits ( 0x3c003c00u , 0 , 32 ) ) ;
const_assert count % 3 == 1 && parts . exp . y > 0 ;
@ id ( 7 ) override width : u32 = 8 ;
override scale = f32 ( width ) / 2 ;
override is_on = width > 4 || false ;
var < private > seed = scale * table [ 1 ] ;
var < workgroup > tile : array < f32 , width * 2 > ;
@ group ( 0 ) @ binding ( 0 ) var < storage , read_write > rows : array < Row > ;
@ compute @ workgroup_size ( width , 1 )
fn main ( @ builtin ( local_invocation_index ) i : u32 ) {
  tile [ i ] = select ( table [ i ] , seed , is_on ) + ldexp ( 1.0 , parts . exp . x ) ;
  workgroupBarrier ( ) ;
  rows [ i / width ] [ i >> 1 ] = clamp ( turn * vec2f ( bits ) , vec2 ( 0 ) , vec2 ( tile [ 0 ] ) ) ;
}
