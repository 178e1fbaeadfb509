/* SPDX-License-Identifier: MIT */

/* The fixed functions that launch waves.  radv_shader_args.c is the other side of their contract.
 */

#ifndef EMU_STAGES_H
#define EMU_STAGES_H

#include "queue.h"
#include "wave.h"

/* compute.c */
void dispatch(struct queue *q, const uint32_t size[3], uint32_t initiator,
              void (*after_each)(struct queue *));

/* assembly.c */
struct indices {
   uint64_t address;
   /** Any index beyond these reads as 0. */
   uint32_t count;
};

unsigned index_size(const struct queue *q);
void draw(struct queue *q, uint32_t count, const struct indices *indices);

/* geometry.c */

/** What a vertex or evaluation shader gets in v5 to v8. */
struct vertex_input {
   uint32_t vgprs[4];
};
enum { VGPR_VERTEX_ID = 0, VGPR_INSTANCE_ID = 3 };
enum { VGPR_TESS_U = 0, VGPR_TESS_V = 1, VGPR_PATCH_IN_GROUP = 2, VGPR_PATCH_ID = 3 };

void begin_geometry(const struct queue *q);
void add_primitive(struct queue *q, const struct vertex_input *vertices, unsigned corners,
                   uint32_t id);
void flush_primitives(struct queue *q);
void draw_meshes(struct queue *q, const uint32_t size[3]);
/** Starts a workgroup of two merged stages, which have so many threads each. */
struct wave *start_merged(struct queue *q, struct group *group, bool is_hull, unsigned threads,
                          unsigned first, unsigned second);

/* copy_shader.c */

/** Returns a workgroup that has the exports of what the geometry shader's first thread emitted. */
const struct group *run_copy_shader(struct queue *q, const struct group *geometry, unsigned type);

/* tessellation.c */
void tessellate(struct queue *q, const struct vertex_input *vertices, uint32_t patch_id);

/* clip.c */

/** Of a type of VGT_GS_OUT_PRIM_TYPE. */
static inline unsigned
corners_of(unsigned type)
{
   return type == V_028A6C_POINTLIST ? 1 : type == V_028A6C_LINESTRIP ? 2 : 3;
}

void draw_primitive(struct queue *q, const struct group *geometry, unsigned index, unsigned type);

/* raster.c */

#define MOST_SAMPLES 8
/** Positions on the screen are in 256ths of a pixel. */
#define SUBPIXELS 256

struct screen_vertex {
   float x, y, z, inverse_w;
   /** The weights of the second and third vertex of the primitive before it was clipped. */
   float i, j;
};

struct primitive {
   const struct group *geometry;
   /** Its thread in that workgroup, and those of its vertices. */
   unsigned index, vertices[3], provoking;
   /** 1 / w of each of them. */
   float inverse_w[3];
   unsigned layer, viewport;
   bool is_front;
};

/** What is interpolated at one position. */
struct weights {
   float perspective[2], linear[2], z, inverse_w;
};

struct fragment {
   int x, y;
   /** The samples that it covers, and the one that it is shaded for. */
   unsigned coverage, sample;
   float sample_x, sample_y;
   struct weights center, centroid, at_sample;
   float z[MOST_SAMPLES];
};

void rasterize_triangle(struct queue *q, const struct primitive *p,
                        const struct screen_vertex v[3]);
/** Takes the upper left, lower left and upper right corner in any order. */
void rasterize_rectangle(struct queue *q, const struct primitive *p,
                         const struct screen_vertex v[3]);

/* fragment.c */
void begin_fragments(struct queue *q, const struct primitive *p);
void add_quad(struct queue *q, const struct fragment quad[4]);
void flush_fragments(struct queue *q);

/* output.c */

/** Returns the samples of the coverage that pass. */
unsigned test_depth(struct queue *q, const struct primitive *p, const struct fragment *f,
                    bool write);
void write_colors(struct queue *q, const struct primitive *p, const struct fragment *f,
                  const struct group *shader, unsigned lane);

#endif
