/* The nodes of all tracks, found by parent and name. */
#include <string.h>

#include "analysis/tree/state.h"
#include "base/hash.h"
#include "base/text.h"

#define BUCKET_BITS 15
#define MAX_NODE_BYTES (32 << 20)

static const struct gs_node_name overflow_name = {GS_CATEGORY_OTHER, "overflow",
                                                  GS_TREE_OVERFLOW_NAME, NULL};
#define OVERFLOW_KEY 0

static const char *category_of(const struct gs_node_name *name)
{
    if (name->category != GS_CATEGORY_OTHER)
        return gs_category_name(name->category);
    return name->category_name ? name->category_name : "";
}

static uint64_t key_of(const struct gs_node_name *name)
{
    uint64_t key = name->shader ? name->shader->hash : gs_hash(name->text, strlen(name->text));
    if (name->category == GS_CATEGORY_OTHER)
        key = key * 3 + gs_hash(category_of(name), strlen(category_of(name)));
    key += name->category * UINT64_C(0xbf58476d1ce4e5b9);
    return key == OVERFLOW_KEY ? ~key : key;
}

static struct gs_node **bucket_of(const struct gs_tree *tree, const struct gs_node *parent,
                                  uint64_t key)
{
    return &tree->buckets[gs_spread(key ^ (uintptr_t)parent, BUCKET_BITS)];
}

static struct gs_node *create(const struct gs_node_name *name)
{
    char clean[GS_TEXT_MAX_BYTES + 1];
    size_t name_size = gs_text_clean(name->text, clean) + 1;
    size_t size = sizeof(struct gs_node) + name_size + gs_text_clean(category_of(name), clean) + 1;
    struct gs_node *node = calloc(1, size);
    if (!node)
        return NULL;
    node->category_name = memcpy(node->name + name_size, clean, strlen(clean) + 1);
    gs_text_clean(name->text, clean);
    memcpy(node->name, clean, name_size);
    node->size = (uint32_t)size;
    node->uses = 1;
    node->category = name->category;
    node->is_overflow = name == &overflow_name;
    node->has_hash = name->shader != NULL;
    node->hash = name->shader ? name->shader->hash : 0;
    node->last_submit = GS_NONE;
    TAILQ_INIT(&node->children);
    return node;
}

bool gs_nodes_init(struct gs_tree *tree)
{
    tree->buckets = calloc(1 << BUCKET_BITS, sizeof *tree->buckets);
    tree->nowhere = create(&overflow_name);
    return tree->buckets && tree->nowhere;
}

void gs_nodes_finish(struct gs_tree *tree)
{
    for (size_t i = 0; tree->buckets && i < 1 << BUCKET_BITS; i++) {
        for (struct gs_node *node = tree->buckets[i], *next; node; node = next) {
            next = node->next_in_bucket;
            free(node);
        }
    }
    free(tree->buckets);
    free(tree->nowhere);
}

struct gs_node *gs_node_create_root(struct gs_track_state *track)
{
    const char *side = track->kind == GS_TRACK_QUEUE ? "gpu" : "cpu";
    struct gs_node *root = create(&(struct gs_node_name){GS_CATEGORY_OTHER, side, "", NULL});
    if (root)
        root->track = track;
    return root;
}

static struct gs_node *find(const struct gs_tree *tree, const struct gs_node *parent, uint64_t key)
{
    struct gs_node *node = *bucket_of(tree, parent, key);
    while (node && (node->key != key || node->parent != parent))
        node = node->next_in_bucket;
    return node;
}

static struct gs_node *add(struct gs_tree *tree, struct gs_node *parent, uint64_t key,
                           const struct gs_node_name *name)
{
    struct gs_node *node = create(name);
    if (!node) {
        tree->has_failed = true;
        return gs_node_hold(tree->nowhere);
    }
    node->parent = gs_node_hold(parent);
    node->key = key;
    node->depth = parent->depth + 1;
    node->track = parent->track;
    TAILQ_INSERT_TAIL(&parent->children, node, siblings);
    struct gs_node **bucket = bucket_of(tree, parent, key);
    node->next_in_bucket = *bucket;
    *bucket = node;
    node->track->node_count++;
    tree->node_bytes += node->size;
    return node;
}

struct gs_node *gs_node_child(struct gs_tree *tree, struct gs_node *parent,
                              const struct gs_node_name *name)
{
    if (parent->is_overflow)
        return gs_node_hold(parent);
    uint64_t key = key_of(name);
    struct gs_node *node = find(tree, parent, key);
    if (node)
        return gs_node_hold(node);
    if (parent->depth < GS_TREE_MAX_DEPTH && parent->track->node_count < GS_TREE_MAX_TRACK_NODES &&
        tree->node_bytes < MAX_NODE_BYTES)
        return add(tree, parent, key, name);
    node = find(tree, parent, OVERFLOW_KEY);
    return node ? gs_node_hold(node) : add(tree, parent, OVERFLOW_KEY, &overflow_name);
}

bool gs_node_is_named(const struct gs_node *node, const struct gs_node_name *name)
{
    return node->key == key_of(name);
}

void gs_node_release(struct gs_tree *tree, struct gs_node *node)
{
    /* A root is held by its track. */
    while (node && --node->uses == 0) {
        struct gs_node *parent = node->parent;
        struct gs_node **link = bucket_of(tree, parent, node->key);
        while (*link != node)
            link = &(*link)->next_in_bucket;
        *link = node->next_in_bucket;
        TAILQ_REMOVE(&parent->children, node, siblings);
        node->track->node_count--;
        tree->node_bytes -= node->size;
        free(node);
        node = parent;
    }
}
