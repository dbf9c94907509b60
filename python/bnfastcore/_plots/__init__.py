"""Pictures: graphs by Graphviz and charts by matplotlib, each imported on first use."""
