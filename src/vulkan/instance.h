// The Vulkan loader, the VkInstance and its physical devices.
#pragma once

#include "core/instance.h"

// Fills the instance's Vulkan members. Whatever goes wrong is told in `refusals`.
void vulkan_instance_create(WGPUInstance instance);
void vulkan_instance_destroy(WGPUInstance instance);

// Fills `physical` from its handle. If the device cannot serve WebGPU, the error is a clause that
// says why, such as "it lacks timelineSemaphore".
bool physical_device_examine(Error *error, WGPUInstance instance, PhysicalDevice *physical);

// The Vulkan features to enable for a device with these WebGPU features, ready for linking.
DriverFeatures physical_device_select_features(const PhysicalDevice *physical, FeatureSet features);
// Chains the structs, and returns the first.
VkPhysicalDeviceFeatures2 *driver_features_link(DriverFeatures *features, bool has_robustness2);

bool extension_is_listed(const VkExtensionProperties *list, uint32_t count, const char *name);
