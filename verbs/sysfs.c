#include "verbs/sysfs.h"

#include "sim/run.h"
#include "verbs/protocol.h"

#include <errno.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

struct tree {
    const char *root;
    char folder[64]; /* of the files being written */
    int error;
};

static void make_parents(char *path, size_t root_length)
{
    for (char *slash = strchr(path + root_length + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, S_IRWXU);
        *slash = '/';
    }
}

__attribute__((format(printf, 3, 4))) static void put(struct tree *tree, const char *name,
                                                      const char *format, ...)
{
    char path[PATH_MAX + 128];
    va_list arguments;

    snprintf(path, sizeof path, "%s/class/%s/%s", tree->root, tree->folder, name);
    make_parents(path, strlen(tree->root));

    FILE *file = fopen(path, "we");

    if (file) {
        va_start(arguments, format);
        vfprintf(file, format, arguments);
        va_end(arguments);
        fputc('\n', file);
    }
    if (!file || fclose(file) != 0)
        tree->error = errno;
}

static void put_port(struct tree *tree, uint32_t ipv4)
{
    char name[32];

    put(tree, "pkeys/0", "0x%04x", VB_FULL_MEMBER_KEY);
    put(tree, "gids/0", "0000:0000:0000:0000:0000:ffff:%04x:%04x", ipv4 >> 16, ipv4 & 0xffff);
    for (unsigned index = 0; index < VB_GID_SLOTS; index++) {
        snprintf(name, sizeof name, "gid_attrs/types/%u", index);
        put(tree, name, "RoCE v2");
        snprintf(name, sizeof name, "gids/%u", index);
        if (index > 0)
            put(tree, name, "0000:0000:0000:0000:0000:0000:0000:0000");
    }
}

static void put_device(struct tree *tree, const struct vb_provider *provider, uint32_t ipv4)
{
    uint64_t guid = vb_guid_of(ipv4);

    snprintf(tree->folder, sizeof tree->folder, "infiniband_verbs");
    put(tree, "abi_version", "%d", IB_USER_VERBS_ABI_VERSION);
    put(tree, VB_DEVICE_NODE "/ibdev", "%s", provider->device_name);
    put(tree, VB_DEVICE_NODE "/dev", "%d:%d", VB_DEVICE_MAJOR, VB_DEVICE_MINOR);
    put(tree, VB_DEVICE_NODE "/abi_version", "%u", provider->abi_version);

    snprintf(tree->folder, sizeof tree->folder, "infiniband/%s", provider->device_name);
    put(tree, "node_type", "1: CA");
    put(tree, "node_guid", "%04x:%04x:%04x:%04x", (uint16_t)(guid >> 48), (uint16_t)(guid >> 32),
        (uint16_t)(guid >> 16), (uint16_t)guid);
    put(tree, "board_id", "Verbatim");
    put(tree, "device/modalias", "pci:v%08Xd%08Xsv00000000sd00000000bc02sc00i00",
        provider->pci_vendor, provider->pci_device);
    for (unsigned port = 1; port <= vb_port_count(provider); port++) {
        snprintf(tree->folder, sizeof tree->folder, "infiniband/%s/ports/%u", provider->device_name,
                 port);
        put_port(tree, ipv4);
    }
}

bool vb_create_sysfs(char root[PATH_MAX], const struct vb_provider *provider, uint32_t ipv4,
                     struct vb_sim_error *error)
{
    /* libibverbs keeps a device's path in 256 bytes, and the program may change its folder. */
    enum { LONGEST_PARENT = 128 };
    const char *parent = getenv("TMPDIR");
    struct tree tree = {.root = root};

    if (!parent || parent[0] != '/' || strlen(parent) > LONGEST_PARENT)
        parent = "/tmp";
    snprintf(root, PATH_MAX, "%s/verbatim-sysfs-XXXXXX", parent);
    if (mkdtemp(root)) {
        put_device(&tree, provider, ipv4);
    } else {
        tree.error = errno;
        root[0] = '\0';
    }
    return tree.error == 0 || vb_sim_error_set(error, "cannot write the device's files in %s: %s",
                                               parent, strerror(tree.error));
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status;
    (void)type;
    (void)place;
    remove(path);
    return 0;
}

void vb_remove_sysfs(const char *root)
{
    enum { OPEN_FOLDERS = 8 };

    if (root[0] != '\0')
        nftw(root, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}
