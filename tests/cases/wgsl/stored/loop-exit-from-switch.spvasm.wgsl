struct Struct {
    member_0: u32,
}

@group(0) @binding(0) var<storage, read_write> buffer: Struct;

@compute @workgroup_size(1)
fn main() {
    var tmp1 = 0u;
    while tmp1 < 6u {
        buffer.member_0 = tmp1;
        var leave = false;
        switch tmp1 {
            case 2u: {
                leave = true;
            }
            default: {}
        }
        if leave {
            break;
        }
        tmp1++;
    }
}
