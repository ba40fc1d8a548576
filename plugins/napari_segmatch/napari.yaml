name: segmatch-gui
display_name: SegMatch
categories: [Segmentation, Measurement, Image Processing]
contributions:
  commands:
    - {id: segmatch-gui.dock, title: SegMatch, python_name: "segmatch_gui.panels.dock:Dock"}
    - {id: segmatch-gui.read, title: Read images and labelings, python_name: "napari_segmatch.readers:get_reader"}
    - {id: segmatch-gui.write_labeling, title: Write a labeling, python_name: "napari_segmatch.writers:write_labeling"}
    - {id: segmatch-gui.write_labelings, title: Write labelings, python_name: "napari_segmatch.writers:write_labelings"}
    - {id: segmatch-gui.chelsea, title: Cat, python_name: "napari_segmatch.samples:chelsea"}
    - {id: segmatch-gui.coffee, title: Coffee, python_name: "napari_segmatch.samples:coffee"}
    - {id: segmatch-gui.astronaut, title: Astronaut, python_name: "napari_segmatch.samples:astronaut"}
    - {id: segmatch-gui.camera, title: Camera, python_name: "napari_segmatch.samples:camera"}
    - {id: segmatch-gui.scene, title: Synthetic scene, python_name: "napari_segmatch.samples:scene"}
    - {id: segmatch-gui.bsds, title: BSDS image, python_name: "napari_segmatch.samples:bsds"}
  widgets:
    - {command: segmatch-gui.dock, display_name: SegMatch}
  menus:
    napari/layers/segment:
      - command: segmatch-gui.dock
    napari/layers/measure:
      - command: segmatch-gui.dock
  readers:
    - command: segmatch-gui.read
      # Image files are claimed because napari's own reader ignores EXIF rotation, shows palette labels as
      # RGB, and takes deep PGM pictures for labels.
      filename_patterns: [
        "*.segmatch", "*.seg", "*.mat",
        "*.png", "*.tif", "*.tiff", "*.jpg", "*.jpeg", "*.bmp", "*.gif", "*.webp",
        "*.pbm", "*.pgm", "*.ppm", "*.pnm", "*.npy", "*.csv", "*.tsv",
      ]
  writers:
    - command: segmatch-gui.write_labeling
      display_name: labels
      layer_types: [labels]
      filename_extensions: [.tif, .tiff, .png, .seg, .mat]
    - command: segmatch-gui.write_labelings
      display_name: BSDS segs
      layer_types: ["labels{2,1000}"]
      filename_extensions: [.mat]
  sample_data:
    - {key: chelsea, display_name: "Cat (photograph, CC0)", command: segmatch-gui.chelsea}
    - {key: coffee, display_name: "Coffee (photograph, CC0)", command: segmatch-gui.coffee}
    - {key: astronaut, display_name: "Astronaut (photograph, public domain)", command: segmatch-gui.astronaut}
    - {key: camera, display_name: "Camera (grey photograph, CC0)", command: segmatch-gui.camera}
    - {key: scene, display_name: "Scene with four labelings (synthetic)", command: segmatch-gui.scene}
    - key: bsds
      display_name: "BSDS photograph with human labelings (download, non-commercial use)"
      command: segmatch-gui.bsds
