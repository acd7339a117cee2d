"""BiDAF: its network, its batches and its reader."""
