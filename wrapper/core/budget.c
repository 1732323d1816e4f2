#include "wrapper/core/budget.h"

#include "util/clock.h"

#include <sys/param.h>

#define PLAN_NS (50 * GPUTOP_NS_PER_MS)
/* Where frames hold next to nothing, planning would itself be a good part of the cost. */
#define EMPTY_PLAN_NS (GPUTOP_NS_PER_S / 2)
#define FIRST_PLANNED_FRAME 4U
/* Of a frame: a little under 1%, for what drivers do with our queries out of our sight. */
#define ALLOWED_SHARE 0.008
/* What sampling still gets when the exact figures have taken it all. */
#define LEAST_SHARE 0.0008
#define WATCHING_SHARE 0.002
/* So few of each are not worth sampling. */
#define FEW_CALLS 16
#define FEW_DRAWS 256
#define FEW_PASSES 64
/* More outer passes than this are groups around single draws. */
#define MAX_OUTER_PASSES 256
#define MAX_STRIDE 2048
#define MAX_CREEP 6
#define TURN_MEMORY 0.9
/* A stall is measured from the last timed call, so those must not be far apart. */
#define MAX_CALL_STRIDE 128
/* What a timestamp costs the GPU, as measured on an NVIDIA H100. */
#define GPU_STAMP_NS 600

/* What the probe's own code takes, in steps of about eight instructions. */
#define STEPS_COUNTED_DRAW 0.5
#define STEPS_WATCHED_DRAW 8
#define STEPS_COUNTED_CALL 2.5
#define STEPS_TIMED_CALL 12
#define STEPS_SKIPPED_PASS 2
#define STEPS_TIMED_PASS 40
#define STEPS_STAMP 6

/* One kind of detail that can be sampled. */
struct demand {
	double count;    /* in a frame */
	double price_ns; /* of each, when all are taken */
	double apart_ns; /* of one that is taken alone, and shares no timestamp with a neighbour */
	double share_ns; /* what it is given */
};

enum {
	UPLOADS,
	SHADERS,
	PASSES,
	DRAWS,
	DEMAND_COUNT
};

static double
least(double one, double other)
{
	return one < other ? one : other;
}

static double
most(double one, double other)
{
	return one > other ? one : other;
}

static double
price_of(const struct gputop_price *price)
{
	const float *ns = price->ns;

	return most(least(ns[0], ns[1]), least(most(ns[0], ns[1]), ns[2]));
}

static void
note(struct gputop_price *price, double ns)
{
	if (price->count == 0)
		price->ns[1] = price->ns[2] = (float)ns;
	price->ns[price->count++ % GPUTOP_COUNT(price->ns)] = (float)ns;
}

void
gputop_budget_meter(struct gputop_budget *budget, struct gputop_price *price, int64_t ns)
{
	note(price, most((double)ns - price_of(&budget->clock), 0));
}

static __attribute__((noinline)) void
step(void)
{
	__asm__ volatile("nop; nop");
}

/* Machines differ tenfold in these, and most of all where reading a clock is a system call. */
static void
calibrate(struct gputop_budget *budget, int64_t now_ns)
{
	enum {
		STEPS = 128,
		READINGS = 4
	};
	int64_t begin_ns = gputop_now_ns(), end_ns = 0;

	for (int i = 0; i < READINGS; i++)
		end_ns = gputop_now_ns();
	note(&budget->clock, (double)(end_ns - begin_ns) / READINGS);
	for (int i = 0; i < STEPS; i++)
		step();
	begin_ns = gputop_now_ns();
	note(&budget->step, (double)(begin_ns - end_ns) / STEPS);
	if (budget->cpu_clock.count < GPUTOP_COUNT(budget->cpu_clock.ns)) {
		gputop_clock_ns(CLOCK_THREAD_CPUTIME_ID);
		gputop_budget_meter(budget, &budget->cpu_clock, gputop_now_ns() - begin_ns);
	}
	budget->next_calibration_ns = now_ns + GPUTOP_NS_PER_S;
}

static void
set_stride(struct gputop_slice *slice, int32_t stride)
{
	slice->left = stride == GPUTOP_SLICE_NEVER ? stride : slice->left % stride;
	slice->stride = stride;
	slice->dealt = (uint32_t)slice->left;
}

static void
keep_to_least_detail(struct gputop_budget *budget)
{
	set_stride(&budget->uploads, MAX_CALL_STRIDE - 1);
	set_stride(&budget->draws, MAX_CALL_STRIDE - 1);
	set_stride(&budget->shaders, GPUTOP_SLICE_NEVER);
	for (uint32_t level = budget->exact_levels; level < GPUTOP_MAX_PASS_DEPTH; level++)
		set_stride(&budget->passes[level], GPUTOP_SLICE_NEVER);
}

void
gputop_budget_start(struct gputop_budget *budget, enum gputop_detail detail)
{
	const struct gputop_slice all = { .stride = 1 };

	budget->detail = detail;
	budget->watches_draws = detail != GPUTOP_DETAIL_LIGHT;
	budget->gpu_ns = GPUTOP_UNKNOWN;
	budget->uploads = budget->draws = budget->shaders = all;
	for (uint32_t level = 0; level < GPUTOP_MAX_PASS_DEPTH; level++)
		budget->passes[level] = all;
	if (detail == GPUTOP_DETAIL_LIGHT)
		keep_to_least_detail(budget);
}

/* Returns how many things a frame had since the last call. */
static double
count(struct gputop_slice *slice, double frames)
{
	uint32_t seen = slice->dealt - (uint32_t)slice->left;

	slice->dealt = (uint32_t)slice->left;
	return seen / frames;
}

/*
 * A stride just off a divisor or a multiple of a frame's count creeps through the frame, and a
 * short run samples only one end of it. The terms of the ratio's continued fraction say for how
 * many rounds it creeps (the three-gap theorem). With a common factor it never moves on.
 */
static uint32_t
longest_creep(uint32_t period, uint32_t stride)
{
	uint32_t gap = MIN(period, stride), step = MAX(period, stride) % gap, longest = 0;

	while (step) {
		uint32_t rest = gap % step;

		longest = MAX(longest, gap / step);
		gap = step;
		step = rest;
	}
	return gap > 1 ? UINT32_MAX : longest;
}

static void
take_only(struct gputop_slice *slice, double things, double wanted, int32_t max_stride)
{
	uint32_t period = things < 1 ? 1 : (uint32_t)(things + 0.5);
	double ideal = least(things / most(wanted, 1e-9), max_stride);
	int32_t stride = slice->stride;

	if (ideal <= 1)
		stride = 1;
	else if (stride < 2 || stride < ideal * 0.8 || stride > ideal * 1.5)
		stride = (int32_t)ideal + 1;
	for (uint32_t tried = 0; longest_creep(period, (uint32_t)stride) > MAX_CREEP + tried / 16;
	     tried++)
		stride++;
	if (stride != slice->stride)
		set_stride(slice, stride);
}

static double
affordable(const struct demand *demand)
{
	return demand->count * demand->price_ns <= demand->share_ns
		       ? demand->count
		       : demand->share_ns / demand->apart_ns;
}

/* Those that want less than an even share get it all, and the rest divide what is left. */
static void
divide(struct demand demands[DEMAND_COUNT], double spare_ns)
{
	double even_ns = spare_ns / DEMAND_COUNT;

	for (int round = 0; round < DEMAND_COUNT; round++) {
		double left_ns = spare_ns;
		int greedy = 0;

		for (int i = 0; i < DEMAND_COUNT; i++) {
			double wanted_ns = demands[i].count * demands[i].price_ns;

			greedy += wanted_ns > even_ns;
			left_ns -= wanted_ns > even_ns ? 0 : wanted_ns;
		}
		if (greedy > 0)
			even_ns = left_ns / greedy;
	}
	for (int i = 0; i < DEMAND_COUNT; i++)
		demands[i].share_ns = even_ns;
}

/* A frame's passes, by how deep they are. */
struct levels {
	uint32_t depth, exact_depth;
	double counts[GPUTOP_MAX_PASS_DEPTH];
	double exact, fine; /* the sums on each side of `exact_depth` */
	double seen, timed; /* by the probe, which sees none inside a pass that it skips */
};

static void
count_levels(struct gputop_budget *budget, double frames, struct levels *levels)
{
	double weight = 1;

	for (uint32_t level = 0; level < GPUTOP_MAX_PASS_DEPTH; level++) {
		double seen = count(&budget->passes[level], frames), all = seen * weight;
		/* One group around everything does not make the passes in it inner ones. */
		bool is_outer = levels->exact <= 1.5 * level;

		if (seen == 0)
			break;
		levels->counts[levels->depth++] = all;
		levels->seen += seen;
		levels->timed += seen / budget->passes[level].stride;
		weight *= budget->passes[level].stride;
		if (levels->exact_depth == level &&
		    (level < budget->exact_levels ||
		     levels->exact + all <= (is_outer ? MAX_OUTER_PASSES : FEW_PASSES))) {
			levels->exact_depth++;
			levels->exact += all;
		} else {
			levels->fine += all;
		}
	}
}

static void
sample_levels(struct gputop_budget *budget, const struct levels *levels, double wanted)
{
	bool takes_all = wanted >= levels->fine;
	double weight = 1;

	for (uint32_t level = 0; level < levels->depth; level++) {
		struct gputop_slice *slice = &budget->passes[level];
		double seen = levels->counts[level] / weight;
		bool is_exact = takes_all || level < levels->exact_depth;

		take_only(slice, seen, is_exact ? seen : wanted / (levels->depth - level),
			  (int32_t)least(MAX_STRIDE, UINT16_MAX / 2.0 / weight));
		weight *= slice->stride;
		if (!is_exact)
			wanted -= seen / slice->stride;
	}
}

/* What the frames since the last plan did, each, and at what prices. */
struct account {
	double frame_ns;
	double draws, binds, uploads, shader_runs, stamps, timed_calls;
	struct levels levels;
	double step_ns, call_ns, pass_ns, stamp_ns;
};

/* What no slice can lessen. */
static double
fixed_cost(const struct gputop_budget *budget, const struct account *account)
{
	double steps =
		account->draws * (budget->watches_draws ? STEPS_WATCHED_DRAW : STEPS_COUNTED_DRAW) +
		(account->uploads + account->binds) * STEPS_COUNTED_CALL +
		account->levels.seen * STEPS_SKIPPED_PASS;

	return steps * account->step_ns + price_of(&budget->frame_end) +
	       2 * price_of(&budget->clock) +
	       price_of(&budget->cpu_clock) * least(account->frame_ns / GPUTOP_NS_PER_MS, 1);
}

static void
spend(struct gputop_budget *budget, const struct account *account)
{
	const struct levels *levels = &account->levels;
	double frame_ns = account->frame_ns, gpu_ns = (double)budget->gpu_ns;
	/* Far more than the frame shows a queue that grows, and a program that does not wait. */
	bool is_gpu_bound = gpu_ns > 0.9 * frame_ns && gpu_ns < 1.5 * frame_ns;
	/* Fetching a timestamp costs about as much again. A program that waits has time for both.
	 */
	double stamp_ns = is_gpu_bound ? GPU_STAMP_NS : 2 * account->stamp_ns;
	double pass_ns = stamp_ns + (is_gpu_bound ? 0 : account->pass_ns);

	budget->watches_draws =
		account->draws <= FEW_CALLS ||
		account->draws * STEPS_WATCHED_DRAW * account->step_ns <= frame_ns * WATCHING_SHARE;

	double spent_ns = is_gpu_bound
				  ? levels->exact * stamp_ns
				  : fixed_cost(budget, account) +
					    levels->exact * (account->pass_ns + account->stamp_ns);
	double run_ns = stamp_ns * least((budget->timed_turns + 1) / (budget->turns + 1), 1);
	struct demand demands[DEMAND_COUNT] = {
		[UPLOADS] = { account->uploads, account->call_ns, account->call_ns },
		[SHADERS] = { account->shader_runs, run_ns, 2 * run_ns },
		[PASSES] = { levels->fine, pass_ns, pass_ns + stamp_ns },
		/* Clears and the like are watched with them. */
		[DRAWS] = { 1 + (budget->watches_draws ? account->draws : levels->exact),
			    account->call_ns, account->call_ns },
	};

	divide(demands, most(frame_ns * ALLOWED_SHARE - spent_ns, frame_ns * LEAST_SHARE));
	take_only(&budget->uploads, account->uploads,
		  account->uploads <= FEW_CALLS ? FEW_CALLS : affordable(&demands[UPLOADS]),
		  MAX_CALL_STRIDE);
	take_only(&budget->shaders, account->shader_runs, affordable(&demands[SHADERS]),
		  MAX_STRIDE);
	take_only(&budget->draws, demands[DRAWS].count, affordable(&demands[DRAWS]),
		  MAX_CALL_STRIDE);
	sample_levels(budget, levels, affordable(&demands[PASSES]));
}

static void
settle(struct gputop_budget *budget, int64_t now_ns, struct gputop_usage usage,
       struct account *account)
{
	double frames = (double)(usage.frames - budget->planned.frames);
	double frame_ns = (double)(now_ns - budget->planned_ns) / frames;
	double step_ns = price_of(&budget->step), clock_ns = price_of(&budget->clock);

	*account = (struct account){
		/* One long frame must not pay for detail that the next ones cannot afford. */
		.frame_ns = budget->cost_ns ? least(frame_ns, budget->earlier_frame_ns) : frame_ns,
		.draws = usage.draws,
		.binds = usage.binds,
		.uploads = count(&budget->uploads, frames),
		.shader_runs = count(&budget->shaders, frames),
		.stamps = (double)(usage.stamps - budget->planned.stamps) / frames,
		.timed_calls = (double)(usage.timed_calls - budget->planned.timed_calls) / frames,
		.step_ns = step_ns,
		.call_ns = 2 * clock_ns + STEPS_TIMED_CALL * step_ns,
		.pass_ns = 2 * clock_ns + STEPS_TIMED_PASS * step_ns,
		.stamp_ns = price_of(&budget->stamp) + STEPS_STAMP * step_ns,
	};
	count_levels(budget, frames, &account->levels);
	budget->turns = budget->turns * TURN_MEMORY +
			account->shader_runs * frames / budget->shaders.stride;
	budget->timed_turns = budget->timed_turns * TURN_MEMORY +
			      (usage.timed_turns - budget->planned.timed_turns);
	budget->earlier_frame_ns = frame_ns;
	budget->planned = usage;
	budget->planned_ns = now_ns;
}

void
gputop_budget_plan(struct gputop_budget *budget, int64_t now_ns, struct gputop_usage usage)
{
	struct account account;

	budget->is_metering = true;
	if (now_ns >= budget->next_calibration_ns || budget->step.count < 3)
		calibrate(budget, now_ns);
	/* The first frame is the program's loading, and says nothing about the others. */
	if (usage.frames <= budget->planned.frames || budget->planned.frames == 0) {
		budget->planned.frames = usage.frames - 1;
		settle(budget, now_ns, usage, &account);
		return;
	}
	if (usage.frames < FIRST_PLANNED_FRAME)
		return;

	double window_ns = (double)(now_ns - budget->planned_ns);
	settle(budget, now_ns, usage, &account);

	/* A frame's last timestamp is part of its end. */
	double cost_ns = fixed_cost(budget, &account) + account.timed_calls * account.call_ns +
			 account.levels.timed * account.pass_ns +
			 most(account.stamps - 1, 0) * account.stamp_ns;
	bool has_jumped = cost_ns > 2.0 * budget->cost_ns || 2 * cost_ns < budget->cost_ns;
	budget->cost_ns = (uint32_t)least(cost_ns + 1, UINT32_MAX);
	/* Collecting far more results says nothing of what a frame's end takes now. */
	if (4 * account.stamps + FEW_PASSES < budget->stamp_limit)
		budget->frame_end.count = 0;
	budget->stamp_limit = (uint32_t)(2 * account.stamps) + FEW_PASSES;
	budget->draw_limit = (uint32_t)least(4 * account.draws + FEW_DRAWS, UINT32_MAX);
	/* A cost is told a plan late, so plans come quickly at first, and while it changes. */
	bool is_empty = account.stamps + account.uploads + account.draws <= FEW_CALLS;
	budget->next_plan_ns = now_ns + (int64_t)least(is_empty ? EMPTY_PLAN_NS : PLAN_NS,
						       (is_empty ? 8 : 2) * window_ns);
	if (has_jumped && !is_empty)
		budget->next_plan_ns = now_ns;
	if (budget->detail == GPUTOP_DETAIL_AUTO)
		spend(budget, &account);
	else if (budget->detail == GPUTOP_DETAIL_LIGHT)
		keep_to_least_detail(budget);
}
