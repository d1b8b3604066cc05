# Compresses twenty files of parts/, as a site's build does with its assets.
directory "assets"

packed = FileList["parts/a[a-t]"].map do |source|
  file "assets/#{File.basename(source)}.gz" => [source, "assets"] do |task|
    sh "gzip", "-c", source, out: task.name
  end
end

task default: packed.map(&:name)
