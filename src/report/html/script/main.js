// Draws the page.

if (isClass) setUpSaving();
drawHeader();
setUpViews();
