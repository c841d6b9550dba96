gantry_library(gantry_cost LINK gantry_network)
