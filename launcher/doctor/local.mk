gputop_SOURCES += \
	launcher/doctor/checks.c \
	launcher/doctor/checks.h \
	launcher/doctor/diagnosis.c \
	launcher/doctor/diagnosis.h \
	launcher/doctor/doctor.c \
	launcher/doctor/driver_query.c \
	launcher/doctor/driver_query.h \
	launcher/doctor/verify.c \
	launcher/doctor/verify.h \
	launcher/doctor/verify_checks.c \
	launcher/doctor/verify_checks.h \
	launcher/doctor/verify_run.c \
	launcher/doctor/verify_run.h
