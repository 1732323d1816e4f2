/* 40 matrix products and 25 ReLUs with oneDNN, which marks each as an ITT task. */
#include <stdlib.h>

#include <dnnl.h>

/* The products must last many kernel ticks on a fast machine, or a timer can miss them all. */
#define SIDE 640

static dnnl_engine_t engine;
static dnnl_stream_t stream;

static void
check(dnnl_status_t status)
{
	if (status != dnnl_success)
		exit(1);
}

static dnnl_memory_t
new_matrix(const dnnl_memory_desc_t *shape)
{
	dnnl_memory_t memory;

	check(dnnl_memory_create(&memory, shape, engine, calloc(SIDE * SIDE, sizeof(float))));
	return memory;
}

static void
repeat(const void *operation, int times, int count, const dnnl_exec_arg_t *arguments)
{
	dnnl_primitive_desc_t description;
	dnnl_primitive_t primitive;

	check(dnnl_primitive_desc_create(&description, operation, NULL, engine, NULL));
	check(dnnl_primitive_create(&primitive, description));
	while (times--)
		check(dnnl_primitive_execute(primitive, stream, count, arguments));
	check(dnnl_stream_wait(stream));
}

int
main(void)
{
	dnnl_memory_desc_t shape;
	dnnl_matmul_desc_t product;
	dnnl_eltwise_desc_t relu;

	check(dnnl_engine_create(&engine, dnnl_cpu, 0));
	check(dnnl_stream_create(&stream, engine, dnnl_stream_default_flags));
	check(dnnl_memory_desc_init_by_tag(&shape, 2, (dnnl_dims_t){ SIDE, SIDE }, dnnl_f32,
					   dnnl_ab));
	check(dnnl_matmul_desc_init(&product, &shape, &shape, NULL, &shape));
	check(dnnl_eltwise_forward_desc_init(&relu, dnnl_forward_inference, dnnl_eltwise_relu,
					     &shape, 0, 0));

	dnnl_exec_arg_t arguments[] = { { DNNL_ARG_SRC, new_matrix(&shape) },
					{ DNNL_ARG_DST, new_matrix(&shape) },
					{ DNNL_ARG_WEIGHTS, new_matrix(&shape) } };
	repeat(&product, 40, 3, arguments);
	repeat(&relu, 25, 2, arguments);
	return 0;
}
