# Each entry is a test program, then the references that it needs.
algorithm_tests = [
  ['luma'],

  ['resize', 'resize'],

  # bilateral
  ['bilateral', 'bilateral'],

  # fast
  ['fast', 'fast'],

  # lk
  ['lk', 'lk'],
  ['lk-tracks'],

  # tvl1
  ['tvl1', 'tvl1'],
  ['tvl1-plan'],

  # overlay
  ['overlay'],
]

algorithm_programs = {}
foreach entry : algorithm_tests
  sources = []
  foreach name : entry
    sources += (sources.length() == 0 ? '@0@.c' : '../reference/@0@.c').format(name)
  endforeach
  program = executable('algorithm-' + entry[0], sources, dependencies: support_dep)
  algorithm_programs += {entry[0]: program}
  test(entry[0], program, suite: 'algorithms', timeout: 600)
endforeach
