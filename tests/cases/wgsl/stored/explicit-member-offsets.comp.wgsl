struct Ledger {
    @size(16) padding: u32,
    @size(24) left: u32,
    @size(24) right: u32,
    total: u32,
}

@group(0) @binding(0) var<storage, read_write> ledger: Ledger;

@compute @workgroup_size(1)
fn main() {
    ledger.total = ledger.left + ledger.right;
}
