"""The Vulkan devices of this machine. The runtimes do not report their driver, so the loader is asked."""

import ctypes
import sys
from ctypes import POINTER, Structure, byref, c_char, c_uint32, c_void_p
from dataclasses import dataclass
from typing import Any

from opspec_check.backends import host
from opspec_check.backends.interface import Identity
from opspec_model.errors import InputError

_INSTANCE_CREATE_INFO, _PROPERTIES_2, _DRIVER_PROPERTIES = 1, 1000059001, 1000196000
_VERSION_1_2 = 1 << 22 | 2 << 12
_CPU = 4


@dataclass(frozen=True)
class VulkanDevice:
    name: str
    driver: str
    is_software: bool


def _structure(**fields: Any) -> type[Structure]:
    head = [("type", c_uint32), ("next", c_void_p)]
    return type("Extensible", (Structure,), {"_fields_": head + list(fields.items())})


# Fields that are not read stand as padding.
_Application = _structure(names=c_void_p * 3, engine_version=c_uint32, api_version=c_uint32)
_Instance = _structure(flags=c_uint32, application=POINTER(_Application), layers=c_void_p * 4)
_Driver = _structure(id=c_uint32, name=c_char * 256, info=c_char * 256, conformance=c_uint32)
_Properties = _structure(
    versions=c_uint32 * 2,
    vendor=c_uint32,
    id=c_uint32,
    kind=c_uint32,
    name=c_char * 256,
    limits=c_char * 1024,
)


def required_devices() -> list[VulkanDevice]:
    """Return none where WebGPU does not run on Vulkan. Elsewhere, a runtime without one might use the CPU."""
    found = _devices() if sys.platform == "linux" else []
    if sys.platform == "linux" and not found:
        advice = "without a GPU, install Mesa's lavapipe (in a clone of opspec: source .ci/backends.sh)"
        raise InputError(f"WebGPU needs a Vulkan device, and there is none; {advice}")
    return found


def identity(version: str, found: list[VulkanDevice], default_name: str) -> Identity:
    """WebGPU prefers hardware. Among several devices, all are named, since its choice is not reported."""
    hardware = [device for device in found if not device.is_software]
    caution = "A software driver ran the GPU kernels; on hardware, the runtime may choose others."
    return Identity(
        version,
        " or ".join(device.name for device in hardware or found) or default_name,
        " or ".join(device.driver for device in hardware or found) or host.system(),
        caution if found and not hardware else None,
    )


def _devices() -> list[VulkanDevice]:
    try:
        loader = ctypes.CDLL("libvulkan.so.1")
    except OSError:
        return []
    instance, application = c_void_p(), _Application(api_version=_VERSION_1_2)
    request = _Instance(type=_INSTANCE_CREATE_INFO, application=ctypes.pointer(application))
    if loader.vkCreateInstance(byref(request), None, byref(instance)):
        return []
    count, handles = c_uint32(16), (c_void_p * 16)()
    failed = loader.vkEnumeratePhysicalDevices(instance, byref(count), handles) < 0
    found = [] if failed else [_describe(loader, c_void_p(handle)) for handle in handles[: count.value]]
    loader.vkDestroyInstance(instance, None)
    return found


def _describe(loader: ctypes.CDLL, handle: c_void_p) -> VulkanDevice:
    driver = _Driver(type=_DRIVER_PROPERTIES)
    properties = _Properties(type=_PROPERTIES_2, next=ctypes.addressof(driver))
    loader.vkGetPhysicalDeviceProperties2(handle, byref(properties))
    described = f"Vulkan, {driver.name.decode()} {driver.info.decode()}"
    return VulkanDevice(properties.name.decode(), described, properties.kind == _CPU)
