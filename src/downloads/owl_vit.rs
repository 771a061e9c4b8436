//! The parts of google/owlvit-base-patch32 that the image tower needs, at a fixed revision.

use crate::download::{Download, QuantizedCopy};

pub static OWL_VIT: Download = Download {
    name: "photo",
    title: "Google’s OWL-ViT encoder (Apache-2.0)",
    home: "https://huggingface.co/google/owlvit-base-patch32/resolve/cbc355fb364588351c5d51c7f74465e8e7ec6f72",
    file: "model.safetensors",
    // The table of contents with the heads, and the image tower. The text tower lies between the two.
    parts: &[0..6_380_672, 259_968_132..611_411_076],
    checksums: &[
        0xc80c4061, 0x29029cb6, 0x55dc3972, 0x8f89417a, 0xc1e2fa27, 0x9de89116, 0x6c18c645,
        0xe7634f76, 0xe9f525ea, 0xd378ca33, 0xb520bc0b, 0x23e899fb, 0xa3c3db5c, 0x84baae04,
        0xfc1d9bee, 0xd6246f0a, 0xd3e3a458, 0x56cf9b79, 0xf7c2e8db, 0x6a8949d5, 0xbe6d9e0e,
        0xd0026f71, 0x9ab28458, 0x132bc913, 0xcbf83a24, 0xf076faf9, 0x7b6eca80, 0xd5bb8d9e,
        0xe39513af, 0x1e69b640, 0xf85e28b6, 0xf6257c3b, 0xb36f559a, 0x54450166, 0xd8fbe0bf,
        0xb2dfde72, 0xbd152a6a, 0x7e2f71b4, 0x9348c66e, 0x50d701ad, 0x6f172a58, 0x2ab2a260,
        0x728baa50,
    ],
    quantized: Some(QuantizedCopy {
        megabytes: 97,
        checksums: &[
            0x27cf9e8d, 0x94c5787d, 0x23bfb93a, 0x7c278e9c, 0x0cc507f4, 0x6c3a48ed, 0x5655b5dc,
            0x5017abd2, 0xddfac83a, 0xb8b1bbac, 0xf91254cb, 0x5e0c754e, 0x34650961, 0x054bd2fd,
            0x1b854793, 0x3723635c, 0xd6d5f5de, 0x60fd29b0, 0xa8cc9a87, 0xdee57db0, 0x580ce9c2,
            0x8f0ddb08, 0xeb5b552d, 0x02433a86, 0x9add87ae, 0x98b86540, 0x8d08dd35, 0x850cb6c7,
            0x1406dcb6, 0xcabf2a48, 0xfbd673f7, 0xac098b60, 0xa50be946, 0x2b408376, 0xcc03a46b,
            0xcec55933, 0xa3b010cd, 0x4a4e2548, 0x3033af25, 0x2c2de4ab, 0x892c8d74, 0x8a338621,
            0x52a2bbcf,
        ],
    }),
};
