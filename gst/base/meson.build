base_sources = files(
  'gstclvanalyser.c',
  'gstclvanalytics.c',
  'gstclvbase.c',
  'gstclvbufferpool.c',
  'gstclvcaps.c',
  'gstclvelement.c',
  'gstclvencoder.c',
  'gstclvfallback.c',
  'gstclvfilter.c',
  'gstclvframe.c',
  'gstclvgeometry.c',
  'gstclvinput.c',
  'gstclvlayout.c',
  'gstclvoutput.c',
  'gstclvprocess.c',
  'gstclvregions.c',
  'gstclvrows.c',
  'gstclvscalecaps.c',
  'gstclvsharing.c',
  'gstclvstream.c',
)

base_deps = [cl_dep, gstclv_dep, gst_base_dep, gst_allocators_dep, analytics_dep]
base_lib = static_library('clvbase', base_sources, clv_private_sources,
  dependencies: base_deps,
  pic: true)
base_dep = declare_dependency(link_with: base_lib, dependencies: base_deps)
