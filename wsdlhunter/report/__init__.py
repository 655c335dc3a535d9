"""The inventory as one file to hand over: a workbook, or a page that needs nothing else."""
