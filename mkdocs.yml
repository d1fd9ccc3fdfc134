site_name: agentkit
strict: true
use_directory_urls: false
theme:
  name: material
  font: false
