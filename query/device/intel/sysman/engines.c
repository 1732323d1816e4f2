/* Engine load. Sysman lists each engine, some of them twice, and groups of them as well. */
#include "query/device/intel/sysman/sysman.h"

/* Newer than the oldest headers that are supported. */
#define ENGINE_GROUP_MEDIA_CODEC_SINGLE 14

static const char *const names[] = {
	[ZES_ENGINE_GROUP_ALL] = "all",
	[ZES_ENGINE_GROUP_COMPUTE_ALL] = "all compute",
	[ZES_ENGINE_GROUP_MEDIA_ALL] = "all media",
	[ZES_ENGINE_GROUP_COPY_ALL] = "all copy",
	[ZES_ENGINE_GROUP_COMPUTE_SINGLE] = "compute",
	[ZES_ENGINE_GROUP_RENDER_SINGLE] = "render",
	[ZES_ENGINE_GROUP_MEDIA_DECODE_SINGLE] = "decode",
	[ZES_ENGINE_GROUP_MEDIA_ENCODE_SINGLE] = "encode",
	[ZES_ENGINE_GROUP_COPY_SINGLE] = "copy",
	[ZES_ENGINE_GROUP_MEDIA_ENHANCEMENT_SINGLE] = "video-enhance",
	[ZES_ENGINE_GROUP_3D_SINGLE] = "3d",
	[ZES_ENGINE_GROUP_3D_RENDER_COMPUTE_ALL] = "all render and compute",
	[ZES_ENGINE_GROUP_RENDER_ALL] = "all render",
	[ZES_ENGINE_GROUP_3D_ALL] = "all 3d",
	[ENGINE_GROUP_MEDIA_CODEC_SINGLE] = "codec",
};

/* The kernel's classes. The types of one are views of the same engines: the first found is used. */
static const struct engine_class {
	const char *name;
	size_t type_count;
	int types[5];
} classes[] = {
	{ "render",
	  5,
	  { ZES_ENGINE_GROUP_RENDER_SINGLE, ZES_ENGINE_GROUP_3D_SINGLE, ZES_ENGINE_GROUP_RENDER_ALL,
	    ZES_ENGINE_GROUP_3D_ALL, ZES_ENGINE_GROUP_3D_RENDER_COMPUTE_ALL } },
	{ "copy", 2, { ZES_ENGINE_GROUP_COPY_SINGLE, ZES_ENGINE_GROUP_COPY_ALL } },
	{ "video",
	  4,
	  { ENGINE_GROUP_MEDIA_CODEC_SINGLE, ZES_ENGINE_GROUP_MEDIA_DECODE_SINGLE,
	    ZES_ENGINE_GROUP_MEDIA_ENCODE_SINGLE, ZES_ENGINE_GROUP_MEDIA_ALL } },
	{ "video-enhance", 1, { ZES_ENGINE_GROUP_MEDIA_ENHANCEMENT_SINGLE } },
	{ "compute", 2, { ZES_ENGINE_GROUP_COMPUTE_SINGLE, ZES_ENGINE_GROUP_COMPUTE_ALL } },
};

static ze_result_t
describe(struct gputop_sysman_component *engine)
{
	zes_engine_properties_t properties = { ZES_STRUCTURE_TYPE_ENGINE_PROPERTIES };
	ze_result_t result = gputop_ze.zesEngineGetProperties(engine->handle, &properties);

	if (result == ZE_RESULT_SUCCESS) {
		engine->type = (int)properties.type;
		engine->tile = GPUTOP_SYSMAN_TILE(properties);
	}
	return result;
}

/* i915 counts microseconds and xe counts ticks, so only the ratio means anything. */
static ze_result_t
measure(struct gputop_sysman_component *engine)
{
	zes_engine_stats_t stats = { 0 };
	ze_result_t result = gputop_ze.zesEngineGetActivity(engine->handle, &stats);

	if (result == ZE_RESULT_SUCCESS) {
		double share = gputop_sysman_rate(engine->rates, stats.activeTime, stats.timestamp);

		engine->values[0] = share > 1 ? 100 : 100 * share;
	}
	return result;
}

/* Reports the mean of a type's engines, and each of them if there are several. False: none. */
static bool
report_type(const struct gputop_sysman_components *engines, int type, const char *name,
	    struct gputop_report *report)
{
	struct gputop_reading load = { GPUTOP_READING_BUSY, name };
	size_t count = 0;

	for (size_t i = 0; i < engines->count; i++) {
		const struct gputop_sysman_component *engine = &engines->items[i];

		if (engine->type != type)
			continue;
		count++;
		load.value += engine->values[0];
		load.problem = load.problem ? load.problem : engine->problem;
	}
	if (count == 0)
		return false;
	load.value /= (double)count;
	gputop_report_reading(report, &load);

	for (size_t i = 0; count > 1 && i < engines->count; i++) {
		const struct gputop_sysman_component *engine = &engines->items[i];
		struct gputop_reading own = { GPUTOP_READING_OTHER, .value = engine->values[0],
					      .maximum = 100, .unit = "%" };

		if (engine->type == type)
			gputop_sysman_report_detail(engine, "busy", own, report);
	}
	return true;
}

static bool
report_class(const struct gputop_sysman_components *engines, const struct engine_class *class,
	     struct gputop_report *report)
{
	for (size_t i = 0; i < class->type_count; i++) {
		if (report_type(engines, class->types[i], class->name, report))
			return true;
	}
	return false;
}

static void
report_engines(const struct gputop_sysman_components *engines, struct gputop_report *report)
{
	static const int whole[] = { ZES_ENGINE_GROUP_ALL };
	bool any = false;

	for (size_t i = 0; i < GPUTOP_COUNT(classes); i++)
		any |= report_class(engines, &classes[i], report);
	if (any)
		return;

	/* When it may not open perf events, the driver succeeds and lists nothing. */
	if (engines->listed == ZE_RESULT_SUCCESS && engines->count == 0) {
		struct gputop_reading missing = {
			GPUTOP_READING_BUSY, .value = NAN,
			.problem = "Level Zero lists no engines, as it does when it lacks "
				   "permission for perf events. " GPUTOP_PRIVILEGE_REMEDY
		};

		gputop_report_reading(report, &missing);
		return;
	}
	gputop_sysman_report_main(engines, GPUTOP_READING_BUSY, whole, GPUTOP_COUNT(whole), report);
}

const struct gputop_sysman_family gputop_sysman_engines = {
	.lister = "zesDeviceEnumEngineGroups",
	.info_key = "engine_groups",
	.names = names,
	.name_count = GPUTOP_COUNT(names),
	.other_name = "engine",
	.describe = describe,
	.measure = measure,
	.report = report_engines,
};
