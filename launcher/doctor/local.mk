gputop_SOURCES += \
	launcher/doctor/checks.c \
	launcher/doctor/checks.h \
	launcher/doctor/diagnosis.c \
	launcher/doctor/diagnosis.h \
	launcher/doctor/doctor.c \
	launcher/doctor/driver_query.c \
	launcher/doctor/driver_query.h
