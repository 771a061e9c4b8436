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
            0x2223a747, 0xa065702d, 0x6cd5fa52, 0xb91b5f21, 0xfb715b8c, 0x8516e3c2, 0x57f3486a,
            0x780ddd9d, 0x0ed504d8, 0x40f6c9a0, 0x58858a63, 0x8e52e7e9, 0x55e4ca44, 0x58607dfb,
            0x289b62ab, 0x4df69290, 0x8f4adb7f, 0x6432ee3c, 0xd2c544b8, 0xfe905446, 0x95b56340,
            0xb893f0c3, 0x7bf19421, 0x026b1c9c, 0xb5277850, 0x5e2f4fb1, 0xa854e1da, 0xe3f8a859,
            0x6d356baf, 0x229c86a9, 0x2b7deca5, 0x1a275c1f, 0x67780407, 0x81e44927, 0x559dc247,
            0x56c62858, 0x74e734b0, 0x4bb029c3, 0x70257809, 0x3f24ab7a, 0x7c2e2a26, 0x0cfa14bb,
            0x75133e4e,
        ],
    }),
};
