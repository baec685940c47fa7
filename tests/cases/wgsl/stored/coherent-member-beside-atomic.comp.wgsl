// warning: coherent or volatile memory is now so only within a workgroup ("Queue")
struct Queue {
    ticket: atomic<u32>,
    data: array<u32>,
}

@group(0) @binding(0) var<storage, read_write> queue: Queue;

@compute @workgroup_size(1)
fn main() {
    queue.data[atomicAdd(&queue.ticket, 1u)] = 1u;
}
