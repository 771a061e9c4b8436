//! The parts of timm's ImageNet ResNets (Wightman et al. 2021) up to `layer3`, at fixed revisions. The
//! classifier lies between the two parts, and `layer4` after them.

use crate::download::Download;

pub static RESNET_18: Download = Download {
    name: "resnet",
    title: "timm’s ImageNet ResNet-18 (Apache-2.0)",
    home: "https://huggingface.co/timm/resnet18.a1_in1k/resolve/491b427b45c94c7fb0e78b5474cc919aff584bbf",
    file: "model.safetensors",
    parts: &[0..49_654, 2_101_654..13_212_054],
    checksums: &[0x8b9f95b4, 0x0479bb66, 0xd161da37],
    quantized: None,
};

pub static RESNET_50: Download = Download {
    name: "resnet50",
    title: "timm’s ImageNet ResNet-50 (Apache-2.0)",
    home: "https://huggingface.co/timm/resnet50.a1_in1k/resolve/767268603ca0cb0bfe326fa87277f19c419566ef",
    file: "model.safetensors",
    parts: &[0..67_888, 8_263_888..42_520_784],
    checksums: &[0x374f3a9a, 0x76bab555, 0x4e344c09, 0x560adef6, 0xce9acfcc, 0x28dafc9d],
    quantized: None,
};
