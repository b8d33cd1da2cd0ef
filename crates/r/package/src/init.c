// Registers the functions of the Rust library, in the form that savvy exports them.

#include <stdint.h>
#include <Rinternals.h>
#include <R_ext/Rdynload.h>

SEXP savvy_start__ffi(SEXP, SEXP, SEXP);
SEXP savvy_wait__ffi(SEXP);
SEXP savvy_stop__ffi(SEXP);
SEXP savvy_save_report__ffi(SEXP, SEXP, SEXP);

// R's errors jump, which Rust's frames must not be in the way of. So Rust returns a failure with the lowest
// bit set: a message, or the token of a jump that it held up.
static SEXP checked(SEXP result) {
  if (((uintptr_t)result & 1) == 0) return result;
  SEXP failure = PROTECT((SEXP)((uintptr_t)result - 1));
  if (TYPEOF(failure) != CHARSXP) R_ContinueUnwind(failure);
  SEXP message = PROTECT(Rf_ScalarString(failure));
  Rf_classgets(message, PROTECT(Rf_mkString("gltm_failure")));
  UNPROTECT(3);
  return message;
}

static SEXP start_job(SEXP command, SEXP keywords, SEXP tables) {
  return checked(savvy_start__ffi(command, keywords, tables));
}

static SEXP wait_for_job(SEXP job) { return checked(savvy_wait__ffi(job)); }

static SEXP stop_job(SEXP job) { return checked(savvy_stop__ffi(job)); }

static SEXP save_report(SEXP html, SEXP path, SEXP inputs) {
  return checked(savvy_save_report__ffi(html, path, inputs));
}

static const R_CallMethodDef routines[] = {
  {"native_start", (DL_FUNC)&start_job, 3},
  {"native_wait", (DL_FUNC)&wait_for_job, 1},
  {"native_stop", (DL_FUNC)&stop_job, 1},
  {"native_save_report", (DL_FUNC)&save_report, 3},
  {NULL, NULL, 0}
};

void R_init_gltm(DllInfo *library) {
  R_registerRoutines(library, NULL, routines, NULL, NULL);
  R_useDynamicSymbols(library, FALSE);
}
