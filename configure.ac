AC_PREREQ([2.69])
AC_INIT([keytop], [0.1.0])
AC_CONFIG_SRCDIR([src/model/record.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_HEADERS([config.h])
AM_INIT_AUTOMAKE([1.13 foreign subdir-objects tar-ustar -Wall])
AM_SILENT_RULES([yes])

AC_PROG_CC
AM_PROG_AR
AC_PROG_RANLIB
m4_ifndef([PKG_PROG_PKG_CONFIG], [m4_fatal([pkg-config is missing: install pkg-config or pkgconf])])
PKG_PROG_PKG_CONFIG

dnl KEYTOP_MISSING(what, Debian package, RHEL package, Alpine package, Homebrew formula)
dnl Collects what is missing, so that one run names it all.
AC_DEFUN([KEYTOP_MISSING], [missing="$missing
  $1: $2 (Debian, Ubuntu), $3 (RHEL), $4 (Alpine), $5 (Homebrew)"])
missing=

AC_SEARCH_LIBS([pthread_create], [pthread])
AC_SEARCH_LIBS([round], [m])
AC_SEARCH_LIBS([iconv_open], [iconv])
AC_CHECK_FUNCS([memfd_create])

PKG_CHECK_MODULES([JANSSON], [jansson >= 2.11], [],
	[KEYTOP_MISSING([Jansson], [libjansson-dev], [jansson-devel], [jansson-dev], [jansson])])
PKG_CHECK_MODULES([ZLIB], [zlib], [],
	[AC_CHECK_LIB([z], [deflate], [ZLIB_LIBS=-lz],
		[KEYTOP_MISSING([zlib], [zlib1g-dev], [zlib-devel], [zlib-dev], [zlib])])])
dnl macOS has the wide functions in its plain ncurses, and no .pc file.
PKG_CHECK_MODULES([CURSES], [ncursesw], [],
	[AC_CHECK_LIB([ncurses], [wadd_wch], [CURSES_LIBS=-lncurses],
		[KEYTOP_MISSING([ncursesw], [libncurses-dev], [ncurses-devel], [ncurses-dev], [ncurses])])])
dnl Its feature macros would clash with those in Makefile.am.
CURSES_CFLAGS=`echo "$CURSES_CFLAGS" | sed 's/-D_[[A-Z]]*_SOURCE[[=0-9]]*//g'`

AC_ARG_WITH([libpq], [AS_HELP_STRING([--without-libpq], [leave out PostgreSQL])],
	[], [with_libpq=check])
have_libpq=no
AS_IF([test "$with_libpq" != no], [PKG_CHECK_MODULES([LIBPQ], [libpq], [have_libpq=yes], [:])])

AC_ARG_WITH([freetds], [AS_HELP_STRING([--without-freetds], [leave out SQL Server])],
	[], [with_freetds=check])
AC_ARG_VAR([FREETDS_CFLAGS], [C compiler flags for FreeTDS db-lib])
AC_ARG_VAR([FREETDS_LIBS], [linker flags for FreeTDS db-lib])
have_freetds=no
AS_IF([test "$with_freetds" != no], [
	: "${FREETDS_LIBS:=-lsybdb}"
	saved_cflags=$CFLAGS saved_libs=$LIBS
	CFLAGS="$CFLAGS $FREETDS_CFLAGS" LIBS="$FREETDS_LIBS $LIBS"
	AC_MSG_CHECKING([for FreeTDS db-lib])
	AC_LINK_IFELSE([AC_LANG_PROGRAM([[#include <sybfront.h>
#include <sybdb.h>]], [[return dbinit() + DBVERSION_74;]])], [have_freetds=yes])
	AC_MSG_RESULT([$have_freetds])
	CFLAGS=$saved_cflags LIBS=$saved_libs])

dnl One client library is enough, unless the other was asked for by name.
AS_CASE([$with_libpq/$have_libpq/$have_freetds], [yes/no/* | check/no/no],
	[KEYTOP_MISSING([libpq], [libpq-dev], [libpq-devel], [libpq-dev], [libpq])])
AS_CASE([$with_freetds/$have_freetds/$have_libpq], [yes/no/* | check/no/no],
	[KEYTOP_MISSING([FreeTDS], [freetds-dev], [freetds-devel], [freetds-dev], [freetds])])
AS_IF([test -n "$missing"], [AC_MSG_ERROR([install these packages first:$missing])])

AS_IF([test $have_libpq = yes], [AC_DEFINE([HAVE_LIBPQ], [1], [Build the PostgreSQL backend.])])
AS_IF([test $have_freetds = yes], [AC_DEFINE([HAVE_FREETDS], [1], [Build the SQL Server backend.])],
	[FREETDS_LIBS=])
AM_CONDITIONAL([HAVE_LIBPQ], [test $have_libpq = yes])
AM_CONDITIONAL([HAVE_FREETDS], [test $have_freetds = yes])

PKG_CHECK_MODULES([CMOCKA], [cmocka], [have_cmocka=yes], [have_cmocka=no])
AM_CONDITIONAL([HAVE_CMOCKA], [test $have_cmocka = yes])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat warnings as errors])])
AS_IF([test "$enable_werror" = yes], [WERROR_CFLAGS=-Werror])
AC_SUBST([WERROR_CFLAGS])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT

AS_CASE([$with_libpq/$have_libpq], [check/no], [have_libpq="no (install libpq-dev)"])
AS_CASE([$with_freetds/$have_freetds], [check/no], [have_freetds="no (install freetds-dev)"])
AS_IF([test $have_cmocka = no], [have_cmocka="no (install libcmocka-dev)"])
AC_MSG_NOTICE([PostgreSQL: $have_libpq; SQL Server: $have_freetds; unit tests: $have_cmocka])
