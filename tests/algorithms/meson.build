# Each entry is a test program, then any other sources that it needs.
algorithm_tests = [
  ['bilateral.c', '../reference/bilateral.c'],
  ['camera.c'],
  ['detect.c', '../reference/detect.c', '../reference/detect-objects.c'],
  ['detect-scenes.c'],
  ['fast.c', '../reference/fast.c'],
  ['lk.c', 'lk-setup.c', '../reference/lk.c', '../reference/lk-robust.c'],
  ['lk-scenes.c', 'lk-setup.c'],
  ['lk-tracks.c'],
  ['luma.c'],
  ['match.c', '../reference/match.c'],
  ['overlay.c'],
  ['path.c'],
  ['planner.c'],
  ['resize.c', '../reference/resize.c'],
  ['tracker.c'],
  ['tvl1.c', 'tvl1-pair.c', '../reference/tvl1.c', '../reference/match.c'],
  ['tvl1-scenes.c', 'tvl1-pair.c'],
  ['tvl1-plan.c'],
  ['warp.c', '../reference/warp.c'],
  ['lens.c'],
  ['windows.c', '../reference/windows.c'],
]

foreach entry : algorithm_tests
  name = entry[0].split('.')[0]
  test(name, executable('algorithm-' + name, entry, dependencies: support_dep),
    args: '--tap', protocol: 'tap', suite: 'algorithms', timeout: 600)
endforeach
