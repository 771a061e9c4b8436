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
        megabytes: 94,
        checksums: &[
            0xb44013a2, 0xc0e15482, 0xe2c72c82, 0xbeb010ef, 0xbf664be7, 0x805696e6, 0xd0b699ba,
            0x77dff59d, 0x230e9284, 0xc4d7e86a, 0xc62a5972, 0x823c8ea3, 0x22196640, 0x2533221a,
            0xe2106e53, 0xf36eb9a7, 0xab387819, 0x0d86b5fe, 0x75668437, 0x56d3cd8d, 0x8ec811a0,
            0xc3c8b3f0, 0x74295705, 0xa9cad45a, 0xf1b08acf, 0xa0af3ba1, 0xc19aab99, 0x043b62bb,
            0x86f52f18, 0x126413e3, 0xe1ba77be, 0x45d95114, 0x0b01eccd, 0xcc243190, 0x38ab8efb,
            0x902b324d, 0x5882ad62, 0x2526f5d8, 0x00dd557f, 0xe54db58f, 0x28821356, 0x2c051c12,
            0x7bb1480d,
        ],
    }),
};
