<?xml version="1.0"?>
<opencv_storage>
<fisheye_model>0</fisheye_model>
<M1 type_id="opencv-matrix"><rows>3</rows><cols>3</cols>
  <data>500. 0. 320. 0. 500. 240. 0. 0. 1.</data></M1>
<D1><data>-0.4 0.2 0. 0. 0. 0. 0. 0.1 0. 0. 0. 0. 0.01 0.02</data></D1>
</opencv_storage>
