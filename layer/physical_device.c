#include "layer/physical_device.h"

#include <stdio.h>
#include <string.h>

static const struct gs_calibration_extension calibration_extensions[] = {
    {"VK_EXT_calibrated_timestamps", "vkGetCalibratedTimestampsEXT", GS_VENDOR_EXT},
    {"VK_KHR_calibrated_timestamps", "vkGetCalibratedTimestampsKHR", GS_VENDOR_KHR},
};

static bool can_read_device_time(const struct gs_physical_device *physical,
                                 const struct gs_calibration_extension *extension)
{
    PFN_vkGetPhysicalDeviceCalibrateableTimeDomainsEXT get_domains =
        physical->instance->GetTimeDomains[extension->vendor];
    VkTimeDomainEXT domains[16];
    uint32_t count = GS_COUNT_OF(domains);
    if (!get_domains || get_domains(physical->handle, &count, domains) < 0)
        return false;
    for (uint32_t i = 0; i < count; i++)
        if (domains[i] == VK_TIME_DOMAIN_DEVICE_EXT)
            return true;
    return false;
}

static bool offers(const VkExtensionProperties *extensions, uint32_t count, const char *name)
{
    for (uint32_t i = 0; i < count; i++)
        if (strcmp(extensions[i].extensionName, name) == 0)
            return true;
    return false;
}

void gs_physical_device_init(struct gs_physical_device *physical,
                             const struct gs_instance *instance, VkPhysicalDevice handle,
                             const VkDeviceCreateInfo *info)
{
    *physical = (struct gs_physical_device){.instance = instance, .handle = handle};
    uint32_t count = 0;
    if (!instance->GetPhysicalDeviceProperties2 ||
        instance->EnumerateDeviceExtensionProperties(handle, NULL, &count, NULL) < 0)
        return;
    VkExtensionProperties *extensions = calloc(count + 1, sizeof *extensions);
    if (!extensions ||
        instance->EnumerateDeviceExtensionProperties(handle, NULL, &count, extensions) < 0)
        count = 0;

    physical->has_driver_properties =
        offers(extensions, count, VK_KHR_DRIVER_PROPERTIES_EXTENSION_NAME);
    for (size_t i = 0; i < GS_COUNT_OF(calibration_extensions); i++) {
        const struct gs_calibration_extension *extension = &calibration_extensions[i];
        bool is_enabled = gs_names_contain(info->ppEnabledExtensionNames,
                                           info->enabledExtensionCount, extension->name);
        if ((is_enabled || !physical->calibration) && offers(extensions, count, extension->name) &&
            can_read_device_time(physical, extension))
            physical->calibration = extension;
    }
    free(extensions);
}

/* Vulkan has no query for it. */
static const char *architecture_of(const VkPhysicalDeviceProperties *properties)
{
    enum {
        IMAGINATION = 0x1010,
        APPLE = 0x106b,
        ARM = 0x13b5,
        BROADCOM = 0x14e4,
        QUALCOMM = 0x5143,
    };
    if (properties->deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU)
        return "software";
    switch (properties->vendorID) {
    case IMAGINATION:
    case APPLE:
    case ARM:
    case BROADCOM:
    case QUALCOMM:
    case VK_VENDOR_ID_MESA: /* as a GPU, its driver for Apple's */
        return "tiling";
    default:
        return "immediate";
    }
}

static void describe_driver(const struct gs_physical_device *physical, uint32_t version,
                            struct gs_device_facts *facts)
{
    if (!physical->has_driver_properties) {
        (void)snprintf(facts->driver, sizeof facts->driver, "version 0x%08x", version);
        return;
    }
    VkPhysicalDeviceDriverProperties driver = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES};
    VkPhysicalDeviceProperties2 properties = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, .pNext = &driver};
    physical->instance->GetPhysicalDeviceProperties2(physical->handle, &properties);
    bool repeats_name = strncmp(facts->name, driver.driverName, strlen(driver.driverName)) == 0;
    (void)snprintf(facts->driver, sizeof facts->driver, "%s%s%s",
                   repeats_name ? "" : driver.driverName, repeats_name ? "" : " ",
                   driver.driverInfo);
}

static bool describe_families(const struct gs_physical_device *physical,
                              const VkDeviceCreateInfo *info, struct gs_device *device)
{
    const struct gs_instance *instance = physical->instance;
    uint32_t count = 0;
    instance->GetPhysicalDeviceQueueFamilyProperties(physical->handle, &count, NULL);
    VkQueueFamilyProperties *properties = calloc(count, sizeof *properties);
    device->families = properties ? calloc(count, sizeof *device->families) : NULL;
    if (!device->families) {
        free(properties);
        return false;
    }
    instance->GetPhysicalDeviceQueueFamilyProperties(physical->handle, &count, properties);
    device->family_count = count;

    const VkDeviceGroupDeviceCreateInfo *group =
        gs_find_in_chain(info->pNext, VK_STRUCTURE_TYPE_DEVICE_GROUP_DEVICE_CREATE_INFO);
    for (uint32_t i = 0; i < count; i++) {
        struct gs_family *family = &device->families[i];
        family->valid_bits = properties[i].timestampValidBits;
        gs_query_arena_init(&family->queries, device, i);
        /* Only graphics and compute queues can reset and copy queries. */
        if (!family->valid_bits || !(device->facts.period_ns > 0) ||
            !(properties[i].queueFlags & (VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT)))
            family->loss = GS_LOSS_QUEUE_TYPE;
        if (group && group->physicalDeviceCount > 1)
            family->loss = GS_LOSS_DEVICE_GROUP;
    }
    free(properties);
    return true;
}

bool gs_physical_device_describe(const struct gs_physical_device *physical,
                                 const VkDeviceCreateInfo *info, struct gs_device *device)
{
    VkPhysicalDeviceProperties properties;
    physical->instance->GetPhysicalDeviceProperties(physical->handle, &properties);
    physical->instance->GetPhysicalDeviceMemoryProperties(physical->handle, &device->memory);
    memcpy(device->facts.name, properties.deviceName, sizeof device->facts.name);
    device->facts.record.architecture = architecture_of(&properties);
    device->facts.period_ns = properties.limits.timestampPeriod;
    describe_driver(physical, properties.driverVersion, &device->facts);

    /* lavapipe takes a timestamp only when it next rasterises, long after a dispatch has run. */
    enum gs_switch isolate = device->options->isolate;
    device->is_software = properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU;
    device->isolates =
        isolate == GS_SWITCH_ON || (isolate == GS_SWITCH_AUTO && device->is_software);
    return describe_families(physical, info, device);
}

void gs_device_record_facts(struct gs_device *device)
{
    struct gs_device_facts *facts = &device->facts;
    facts->record.api = "vulkan";
    facts->record.number = device->number;
    facts->record.name = facts->name;
    facts->record.driver = facts->driver;
    facts->record.resolution_ns = facts->period_ns;
    facts->record.is_calibrated = device->get_calibrated_timestamps != NULL;
    facts->record.is_isolated = device->isolates;
    gs_record_device(device->trace, &facts->record);
}
