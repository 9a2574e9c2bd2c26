#ifndef TABLES_CUH
#define TABLES_CUH

// Each unit has its own.
static texture<float, 1> perUnit;
// All units share this one.
extern texture<float, 1> common;

void readInOtherUnit(float *out, const float *own);

#endif
