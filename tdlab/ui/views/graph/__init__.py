"""The view of a finite world that is no grid, and the editor of graphs.

`state_values` reads a learner's frame. A `canvas` draws it on the graph: `geometry` and `labels`
place the parts, `annotations` has their texts and colours, and `drawing` paints. Below the canvas
or in its place stands a `picture`, such as `row_chart` or `state_maps`; `arrangement` decides.
"""
