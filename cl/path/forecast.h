/* SPDX-License-Identifier: MIT */
/* Predicts a shaky camera's motion from its past. */
#pragma once

#include "cl/camera/motion.h"

#define CLV_FORECAST_HISTORY 150
/* The shifts and the roll, which are nearly all of a camera's shake. */
#define CLV_FORECAST_N_SHAKING 3

/* Zero it to start. */
typedef struct
{
  /* The camera's intended motion in a period. */
  ClvMotion trend;

  /*< private >*/
  /* How far the camera is off that course, and the periods
   * that are remembered of the course. */
  ClvMotion offset;
  double age;
  /* The motions of the last periods, oldest first. */
  double history[CLV_FORECAST_N_SHAKING][CLV_FORECAST_HISTORY];
  int length;
} ClvForecast;

/* Takes in the @motion of the last @periods, of which @rate make a second. */
void clv_forecast_learn (
    ClvForecast *forecast, const ClvMotion *motion, int periods, double rate);

/* Fills in the likely motions of the next @count periods. */
void clv_forecast_predict (
    const ClvForecast *forecast, ClvMotion *motions, int count);
