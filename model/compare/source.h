/* Run properties that say where imported frames came from. A capture has neither. */
#pragma once

#define GPUTOP_RUN_SOURCE "source"   /* "MangoHud log", ... */
#define GPUTOP_RUN_SAMPLED "sampled" /* present if rows are samples, not frames: how far apart */
