//! What the engine's shaders look at: rolling ground under the sun and eight lamps.
//!
//! The camera is two units up, and looks along -z.

use anyhow::{Result, bail};
use serde_json::{Value, json};

use crate::pictures::Varying;

const NEAR: f64 = 0.5;
const FAR: f64 = 100.0;
const EYE: [f64; 3] = [0.0, 2.0, 0.0];

/// The tangent of half the angle of view, up and down. Across, it is 1.
const RISE: f64 = 9.0 / 16.0;

/// The way that sunlight goes.
const SUNLIGHT: [f64; 3] = [-0.36, -0.8, 0.48];
const LAMPS: u32 = 8;

/// Of the ground, from about 24 units away to 3.
pub(super) const FRAGMENT_DEPTH: [f32; 2] = [0.984, -0.14];

const fn varying(ty: &'static str, start: [f32; 4], across: [f32; 4], down: [f32; 4]) -> Varying {
    Varying {
        ty,
        plane: [start, across, down],
    }
}

#[rustfmt::skip]
pub(super) const POSITION: Varying = varying("vec3", [-9.0, 0.5, -24.0, 0.0], [18.0, 0.0, 0.0, 0.0], [0.0, -0.5, 21.0, 0.0]);
#[rustfmt::skip]
pub(super) const UV: Varying = varying("vec2", [0.1, 0.2, 0.0, 0.0], [1.7, 0.3, 0.0, 0.0], [-0.2, 1.1, 0.0, 0.0]);
#[rustfmt::skip]
pub(super) const NORMAL: Varying = varying("vec3", [-0.45, 0.9, 0.4, 0.0], [0.9, 0.0, 0.0, 0.0], [0.0, 0.05, -0.5, 0.0]);
#[rustfmt::skip]
pub(super) const TANGENT: Varying = varying("vec3", [0.9, 0.45, 0.0, 0.0], [0.0, -0.9, 0.0, 0.0], [0.0; 4]);
#[rustfmt::skip]
pub(super) const SIGNED_TANGENT: Varying = varying("vec4", [0.9, 0.45, 0.0, 1.0], [0.0, -0.9, 0.0, 0.0], [0.0; 4]);
#[rustfmt::skip]
pub(super) const BITANGENT: Varying = varying("vec3", [0.0, -0.4, 0.9, 0.0], [0.0; 4], [0.0, 0.5, 0.0, 0.0]);
#[rustfmt::skip]
pub(super) const PREVIOUS: Varying = varying("vec4", [-0.99, -1.0, 0.5, 1.0], [2.0, 0.0, 0.0, 0.0], [0.0, 2.0, 0.0, 0.0]);
#[rustfmt::skip]
pub(super) const MATERIAL: Varying = varying("uint", [0.0; 4], [0.0; 4], [0.0; 4]);
#[rustfmt::skip]
pub(super) const PICTURE: Varying = varying("float", [1.3, 0.0, 0.0, 0.0], [0.0; 4], [0.0; 4]);

/// What the depth buffer holds at a place in the picture. Above `horizon` it is sky.
pub(super) fn depth_at(x: f64, y: f64, horizon: f64) -> f64 {
    let hills = 1.0 + 0.12 * (23.0 * x).sin() * (17.0 * y + 3.0 * x).sin();
    let distance = hills * 2.4 / (y - horizon).max(1e-3);
    (FAR / (FAR - NEAR) * (1.0 - NEAR / distance)).min(1.0)
}

/// By rows.
type Matrix = [[f64; 4]; 4];

fn transposed(matrix: Matrix) -> Matrix {
    std::array::from_fn(|column| matrix.map(|row| row[column]))
}

pub(super) struct World {
    pub(super) size: [u32; 2],
    /// In the other languages `y` points up on the screen, a shadow map's coordinates start at 0,
    /// and what SPIR-V calls a column is a row.
    pub(super) is_glsl: bool,
}

impl World {
    /// For a shader that multiplies it by a vector on its right.
    fn matrix(&self, rows: Matrix) -> Matrix {
        if self.is_glsl { transposed(rows) } else { rows }
    }

    fn camera(&self) -> Value {
        let [width, height] = self.size.map(f64::from);
        let rise = if self.is_glsl { -RISE } else { RISE };
        let (gain, slope) = (FAR / (FAR - NEAR), (FAR - NEAR) / (NEAR * FAR));
        let forward = [
            [1.0, 0.0, 0.0, 0.0],
            [0.0, 1.0 / rise, 0.0, -EYE[1] / rise],
            [0.0, 0.0, -gain, -gain * NEAR],
            [0.0, 0.0, -1.0, 0.0],
        ];
        let inverse = [
            [1.0, 0.0, 0.0, 0.0],
            [0.0, rise, -EYE[1] * slope, EYE[1] / NEAR],
            [0.0, 0.0, 0.0, -1.0],
            [0.0, 0.0, -slope, 1.0 / NEAR],
        ];
        json!({
            // The one shader that uses it has the vector on the left.
            "view_projection": transposed(forward),
            "inverse_view_projection": self.matrix(inverse),
            "view": [], "projection": [], "previous_view_projection": [],
            "eye": EYE, "time": 2.5, "number": 7, "exposure": 0.8, "orthographic": 0,
            "resolution": [width, height], "screen_size": [width, height, 1.0 / width, 1.0 / height],
            "jitter": [0.3 / width, -0.2 / height],
            "z_near": NEAR, "z_far": FAR, "depth_unpack": [-gain * NEAR, -gain],
        })
    }

    /// From above, over a square that reaches so far from a place on the ground.
    fn to_shadow(&self, [x, z]: [f64; 2], reach: f64) -> Matrix {
        let (scale, centre) = if self.is_glsl {
            (1.0 / reach, 0.0)
        } else {
            (0.5 / reach, 0.5)
        };
        self.matrix([
            [scale, 0.0, 0.0, centre - x * scale],
            [0.0, 0.0, scale, centre - z * scale],
            [0.0, -0.02, 0.0, 0.5],
            [0.0, 0.0, 0.0, 1.0],
        ])
    }

    fn cascades(&self) -> [Matrix; 4] {
        [5.0, 10.0, 20.0, 60.0].map(|reach| self.to_shadow([0.0, -0.7 * reach], reach))
    }

    /// Points and spots. Two of them cast shadows.
    fn lamps(&self) -> Vec<Value> {
        let lamp = |index: u32| {
            let at = f64::from(index);
            let [x, z] = [6.0 * (2.4 * at).sin(), -4.0 - 2.5 * at];
            let (is_shadowed, is_spot) = (index < 2, index % 2 == 1);
            let (kind, cone) = match self.is_glsl {
                true => (1 + u32::from(is_spot), json!([0.8, 0.4])),
                false => (if is_shadowed { 2 } else { u32::from(is_spot) }, json!(0.3)),
            };
            json!({
                "position": [x, 3.0, z], "range": 12, "color": [6.0 - 0.5 * at, 4.0, 2.0 + 0.5 * at],
                "kind": kind, "direction": [0, -1, 0], "cone": cone,
                "shadow": if is_shadowed { at } else { -1.0 },
                "to_shadow": self.to_shadow([x, z], 6.0), "slice": 4 + index % 2,
            })
        };
        (0..LAMPS).map(lamp).collect()
    }

    fn sun(&self) -> Value {
        json!({
            "position": [], "range": 1, "color": [1.5, 1.4, 1.2], "kind": 0, "direction": SUNLIGHT,
            "shadow": 0, "cone": [], "cascades": self.cascades(),
        })
    }

    /// The contents of the buffer with this plain name.
    pub(super) fn block(&self, name: &str) -> Result<Value> {
        Ok(match name {
            "frame" | "view" | "camera" => self.camera(),
            "sun" => self.sun(),
            // One shader has the sun apart, and another has it first among the lights.
            "lights" if self.is_glsl => {
                let lights = [vec![self.sun()], self.lamps()].concat();
                json!({"sun": self.sun(), "count": lights.len(), "lights": lights})
            }
            "lights" | "lamps" => self.lamps().into(),
            "cascades" => json!({
                "matrices": self.cascades(), "splits": [5, 10, 20, 100], "bias": 0.002, "light_size": 0.01,
            }),
            // From three to five lamps in each, and up to two decals.
            "clusters" => (0..16 * 9 * 24).map(|it| json!([1 + it % 4, 3 + it / 16 % 3, it / 5 % 4, 0])).collect(),
            "items" => (0..=LAMPS / 2).map(|pair| (2 * pair) | (2 * pair + 1) << 16).collect(),
            "decals" => [-6.0, -14.0].into_iter().zip(0..).map(|(z, layer)| json!({
                "from_world": self.matrix([
                    [0.25, 0.0, 0.0, 0.0], [0.0, 0.0, 0.25, -0.25 * z], [0.0, 0.5, 0.0, 0.0], [0.0, 0.0, 0.0, 1.0],
                ]),
                "tint": [1, 0.8, 0.6, 0.7], "layer": layer, "roughness": 0.6,
            })).collect(),
            "environment" => json!({
                "harmonics": [[0.6, 0.7, 0.9], [0.2, 0.2, 0.3], [0.05, 0, 0], [0, 0.05, 0]],
                "probes": [
                    {"low": [-12, -2, -14], "high": [12, 9, 2], "centre": [0, 2, -6], "fade": 2, "layer": 0},
                    {"low": [-12, -2, -28], "high": [12, 9, -10], "centre": [0, 2, -19], "fade": 2, "layer": 1},
                ],
                "probe_count": 2, "wetness": 0.3, "fog": [0.01, 0.1], "fog_color": [0.5, 0.6, 0.7], "levels": 6,
            }),
            // With parallax and a map of detail.
            "materials" => json!([{
                "base": [0.9, 0.9, 0.9, 1], "emission": [0.05, 0.02, 0], "flags": 2 | 8, "sheen": [], "cutoff": 0,
                "uv_transform": [[1, 0], [0, 1], [0, 0]], "metallic": 0.5, "roughness": 1, "anisotropy": 0,
                "coat": 0, "coat_roughness": 0.3, "height": 0.02,
            }]),
            "material" => json!({
                "tint": [0.9, 0.9, 0.9, 1], "emission": [0.02, 0.01, 0], "cutoff": 0.25, "coat": 0.5, "two_sided": 1,
            }),
            "terrain" => json!({
                "layers": ([0.05, 0.08, 0.11, 0.15].map(|scale| json!({
                    "tint": [0.8, 0.7, 0.6], "scale": scale, "slope": [0.1, 0.7], "roughness": 0.9, "metallic": 0.1,
                }))),
                "cascades": self.cascades(), "sun_direction": SUNLIGHT, "sun_color": [1.5, 1.4, 1.2],
                "snow_line": 0, "light_count": LAMPS, "fog": [0.5, 0.6, 0.7, 0.01],
            }),
            "sky" => json!({
                "sun": SUNLIGHT.map(|it| -it), "cover": 0.8, "wind": [10, 0, 4], "density": 0.002,
                "layer": [1500, 4000], "steps": 24,
            }),
            "settings" => json!({"radius": 0.5, "power": 1.5, "slices": 4, "steps": 4, "sun_direction": SUNLIGHT}),
            "lens" => json!({"focus": 6, "aperture": 12, "rings": 3}),
            "look" => json!({
                "bloom": [0.1, 0.08, 0.05, 0.03], "fringe": 0.004, "vignette": 0.6, "grain": 0.02, "curve": 1,
            }),
            _ => bail!("no buffer is named `{name}`"),
        })
    }
}
