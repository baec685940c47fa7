// Statements, pointers and atomics.
struct Counts { @ align ( 16 ) total : atomic < u32 > , @ size ( 32 ) last : vec3i , items : array < i32 > }
@ group ( 0 ) @ binding ( 0 ) var < storage , read_write > counts : Counts ;
var < workgroup > limit : i32 ;
@ must_use fn advance ( p : ptr < function , vec3i > , by : i32 ) -> bool {
  p . x += by ;
  ( * p ) [ by ] -- ;
  return all ( * p < vec3 ( 9 ) ) ;
}
@ compute @ workgroup_size ( 4 )
fn main ( @ builtin ( global_invocation_id ) id : vec3u ) {
  var at = counts . last ;
  let items = & counts . items ;
  for ( var i = workgroupUniformLoad ( & limit ) ; i < 4 ; i ++ ) {
    switch items [ i ] {
      case 0 , 1 : { continue ; }
      case 2 , default { at . zy = at . xx / i ; }
    }
    if i == 2 { break ; } else if ! advance ( & at , i ) && id . x > 0 { return ; }
  }
  loop {
    let tried = atomicCompareExchangeWeak ( & counts . total , id . x , arrayLength ( items ) ) ;
    continuing { break if tried . exchanged | ( at . x != 0 ) ; }
  }
  while false { _ = & counts ; }
  counts . last = at % at . zyx ;
}
