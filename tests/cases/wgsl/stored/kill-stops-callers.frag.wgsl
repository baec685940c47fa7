struct Out {
    o: array<u32>,
}

@group(0) @binding(0) var<storage, read_write> out: Out;
var<private> index: u32;
var<private> killed: bool;

fn step_or_kill(round_: u32) -> u32 {
    if round_ >= index % 64u {
        killed = true;
        discard;
        return 0u;
    }
    return 1u;
}

fn through(round_: u32) -> u32 {
    let tmp1 = step_or_kill(round_);
    if killed {
        return 0u;
    }
    return tmp1 * 1u;
}

@fragment
fn main(@location(0) @interpolate(flat) index_1: u32) {
    index = index_1;
    if index >= 6u {
        return;
    }
    if index % 2u == 0u {
        var round_ = 0u;
        loop {
            out.o[index]++;
            let tmp1 = through(round_);
            if killed {
                return;
            }
            round_ += tmp1;
        }
        return;
    }
    var round_1 = 0u;
    while round_1 < 100u {
        out.o[index]++;
        let tmp2 = through(round_1);
        if killed {
            return;
        }
        round_1 += tmp2;
    }
    out.o[index] = 99u;
}
