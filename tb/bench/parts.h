/* The parts of the bench. Each adds those of its figures for one format that are wanted. */
#ifndef VB_TB_BENCH_PARTS_H
#define VB_TB_BENCH_PARTS_H

#include "tb/bench/figures.h"

void vb_measure_throughput(struct vb_bench *bench, enum vb_format format);
void vb_measure_latency(struct vb_bench *bench, enum vb_format format);
void vb_measure_fairness(struct vb_bench *bench, enum vb_format format);
void vb_measure_sweeps(struct vb_bench *bench, enum vb_format format);
void vb_measure_growth(struct vb_bench *bench, enum vb_format format);
void vb_measure_many_qps(struct vb_bench *bench, enum vb_format format);
void vb_measure_speed(struct vb_bench *bench, enum vb_format format);

#endif
