"""The view and editor of a gridworld.

`view` holds the controls and makes a `GridScene` for each learner, which a `canvas` shows.
`renderer` paints a scene: the `raster` of colours, the `static_layer` with its `tile_labels`, the
`policy_arrows`, `moves` and `marks`, and last the `numbers`. `placement` keeps them apart.
"""
