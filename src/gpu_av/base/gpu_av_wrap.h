/* SPDX-License-Identifier: MIT */

#ifndef GPU_AV_WRAP_H
#define GPU_AV_WRAP_H

/* For wrappers that pass their arguments on: parameters of some types, and their names. */

#define GPU_AV_PARAMETERS_1(A)      A p1
#define GPU_AV_PARAMETERS_2(A, ...) A p2, GPU_AV_PARAMETERS_1(__VA_ARGS__)
#define GPU_AV_PARAMETERS_3(A, ...) A p3, GPU_AV_PARAMETERS_2(__VA_ARGS__)
#define GPU_AV_PARAMETERS_4(A, ...) A p4, GPU_AV_PARAMETERS_3(__VA_ARGS__)
#define GPU_AV_PARAMETERS_5(A, ...) A p5, GPU_AV_PARAMETERS_4(__VA_ARGS__)
#define GPU_AV_PARAMETERS_6(A, ...) A p6, GPU_AV_PARAMETERS_5(__VA_ARGS__)
#define GPU_AV_PARAMETERS_7(A, ...) A p7, GPU_AV_PARAMETERS_6(__VA_ARGS__)

#define GPU_AV_ARGUMENTS_1 p1
#define GPU_AV_ARGUMENTS_2 p2, GPU_AV_ARGUMENTS_1
#define GPU_AV_ARGUMENTS_3 p3, GPU_AV_ARGUMENTS_2
#define GPU_AV_ARGUMENTS_4 p4, GPU_AV_ARGUMENTS_3
#define GPU_AV_ARGUMENTS_5 p5, GPU_AV_ARGUMENTS_4
#define GPU_AV_ARGUMENTS_6 p6, GPU_AV_ARGUMENTS_5
#define GPU_AV_ARGUMENTS_7 p7, GPU_AV_ARGUMENTS_6

#endif
