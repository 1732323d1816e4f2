/* Calls fake_driver.c through the PLT, and through a pointer as loaders such as GLAD keep them. */
#include "burn.h"

void glUniform1f(void);
void glDrawArrays(void);

void (*glad_glUniform1f)(void) = glUniform1f;

KEPT static void
set_material(void)
{
	glad_glUniform1f();
	NO_TAIL_CALL();
}

KEPT static void
draw_sprites(void)
{
	glDrawArrays();
	NO_TAIL_CALL();
}

int
main(void)
{
	set_material();
	draw_sprites();
	return 0;
}
