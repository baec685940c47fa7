struct array_ {
    f32: f32,
    unnamed: f32,
}

struct loop_ {
    let_: array_,
    fn_: array<f32, 4>,
}

@group(0) @binding(0) var<storage, read_write> var_: loop_;
var<private> select_: f32;

fn vec3f_(target_: f32) -> f32 {
    return target_ * select_;
}

fn vec3f_1(self_: i32) -> f32 {
    return f32(self_) + 0.5;
}

fn saturate_(x: f32) -> f32 {
    return clamp(x, 0.0, 0.75);
}

@compute @workgroup_size(1)
fn main() {
    select_ = 2.0;
    let i32_ = var_.let_.unnamed;
    var ptr_ = 3.0;
    var main_1 = 4.0;
    let i32_1 = i32_ + 1.0;
    let select_1 = i32_1 * select_;
    ptr_ += vec3f_(select_1);
    main_1 += i32_1;
    let floor_ = floor(ptr_ + 0.5);
    let tmp1 = array<f32, 4>(i32_ + vec3f_1(i32(ptr_)), floor_, saturate_(main_1), select(ptr_, main_1, ptr_ > 1.0));
    var_.fn_[0] = tmp1[0];
    var_.fn_[1] = tmp1[1];
    var_.fn_[2] = tmp1[2];
    var_.fn_[3] = tmp1[3];
}
